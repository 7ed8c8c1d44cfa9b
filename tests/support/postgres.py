"""A real PostgreSQL: in a container where Docker runs, and native elsewhere."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psycopg
from platformdirs import user_cache_path

from services.provision.conda import install_programs
from tests.support.http import free_port


@cache
def docker_runs():
    return (
        bool(shutil.which("docker"))
        and subprocess.run(["docker", "info"], capture_output=True).returncode == 0
    )


class NativePostgres:
    def __init__(self, host_auth="trust"):
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        installed = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        readable = (
            Path(tempfile.gettempdir(), "frontdesk-tools") if self._user else user_cache_path("frontdesk")
        )
        self._bin = (
            Path(installed).resolve().parent
            if installed
            else install_programs(readable / "postgresql", "postgresql")
        )
        self._data = tempfile.mkdtemp(prefix="frontdesk-postgres-")
        if self._user:
            shutil.chown(self._data, self._user)
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self._run(
            "initdb",
            "-U",
            "postgres",
            "-A",
            "trust",
            "--auth-host",
            host_auth,
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )

    def start(self):
        options = f"-p {self.port} -k {self._data} -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300"
        self._run("pg_ctl", "start", "-w", "-l", f"{self._data}/log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def run_file(self, path, **variables):
        """As the image runs its first scripts: as the superuser, on the local socket."""
        command = [
            self._bin / "psql",
            "-v",
            "ON_ERROR_STOP=1",
            "-h",
            self._data,
            "-p",
            str(self.port),
            "-U",
            "postgres",
        ]
        subprocess.run([*command, "-qf", path], env=variables, check=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._data)

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self._data, *arguments]
        subprocess.run(command, user=self._user, cwd=self._data, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server():
    """A superuser's address."""
    if docker_runs():
        from testcontainers.postgres import PostgresContainer

        with PostgresContainer("postgres:17.11", driver=None) as container:
            yield container.get_connection_url()
    else:
        with NativePostgres() as native:
            yield native.url


def new_database(superuser_url):
    """An empty database, owned by a plain role: one that row-level security binds."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(superuser_url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'test' NOSUPERUSER NOBYPASSRLS")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}:test@{connection.info.host}:{connection.info.port}/{name}"
