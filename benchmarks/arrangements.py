"""The two ways in which the fault benchmark runs Frontdesk. Each gives the API, and its faults by name."""

import subprocess
from collections.abc import Callable
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.instant import model_settings
from benchmarks.traffic import PATIENCE_SECONDS
from tests.support.model import Say
from tests.support.postgres import NativePostgres, new_database
from tests.support.qdrant_front import QdrantFront
from tests.support.running import InProcess

QUICK = {"model_timeout": 2, "learn_after_seconds": 1}
DISK_BYTES = 400 * 2**20


@dataclass(frozen=True)
class Fault:
    begin: Callable
    end: Callable
    has_shown: Callable = lambda seen: True  # it lasts until this holds of what customers got


def setting(thing, name, value):
    return Fault(partial(setattr, thing, name, value), partial(setattr, thing, name, getattr(thing, name)))


@contextmanager
def separate_services(folder, model, world):
    def misbehaving(say):
        return setting(model, "otherwise", lambda _: say)

    def killed(service):
        return Fault(service.kill, lambda: service.start().ready(PATIENCE_SECONDS))

    with ExitStack() as stack:
        postgres, qdrant = stack.enter_context(NativePostgres()), stack.enter_context(QdrantFront())
        settings = {"home": folder, "database_url": new_database(postgres.url), "qdrant_url": qdrant.url}
        settings |= QUICK | model_settings(model) | world.settings
        services = {}
        for name in ("api", "worker", "ingest"):
            services[name] = InProcess(f"serve {name}", folder / f"{name}.log", **settings)
            stack.callback(services[name].kill)
        for service in services.values():
            service.ready(PATIENCE_SECONDS)
        faults = {f"{name} killed": killed(service) for name, service in services.items()} | {
            "PostgreSQL killed": Fault(postgres.crash, postgres.start, lambda seen: seen[503]),
            "Qdrant unreachable": Fault(qdrant.stop, qdrant.start),
            "model server stopped": Fault(model.stop, model.start),
            "model hangs": misbehaving(Say(delay=600)),
            "model rate-limits": misbehaving(Say(status=429)),
            "model stops mid-stream": misbehaving(
                Say("Refunds take 5 to 7 business days. The money", cut=True)
            ),
            "company's API stopped": Fault(world.shop.stop, world.shop.start),
            "SMTP server busy": setting(world.relay, "is_busy", True),
        }
        yield services["api"], faults


@contextmanager
def small_disk(folder, model, world):
    """`frontdesk up` on a small file system."""
    (home := folder / "disk").mkdir()

    def fill():
        with suppress(OSError), filler.open("ab") as file:
            while True:
                file.write(bytes(2**20))

    def has_shown(seen):
        fill()
        assert server.process.poll() is None, server.log.read_text()
        return seen[503]

    with private_disk(home) as holder:
        enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        filler = Path(f"/proc/{holder}/root{home}/filler")
        settings = QUICK | model_settings(model) | world.settings
        server = InProcess("up", folder / "up.log", enter, home=home, **settings)
        try:
            yield server.ready(PATIENCE_SECONDS), {"disk full": Fault(fill, filler.unlink, has_shown)}
        finally:
            server.kill()


@contextmanager
def private_disk(path):
    """Gives the id of a process in whose namespaces a tmpfs is mounted at `path`."""
    script = f'mount -t tmpfs -o size={DISK_BYTES} disk "$0" && echo mounted && exec cat'
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield holder.pid
