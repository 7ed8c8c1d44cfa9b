"""A running Ollama with the wanted model in it."""

import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from ollama import Client, ResponseError

from services.provision.chat_models import provide
from services.provision.conda import install_programs
from services.provision.ollama_release import PROGRAM, install_release
from services.settings import OLLAMA_ADDRESS, Settings
from stores.errors import SetupError


@contextmanager
def local_model(settings: Settings) -> Iterator[Settings]:
    """The settings, pointed at an Ollama that has the model. One that we start is stopped on the way out."""
    if not settings.model.startswith("ollama_chat/") or settings.model_api_base:
        yield settings
        return
    with running_ollama(settings.cache) as address:
        wanted = settings.model.partition("/")[2]
        name = provide(
            address, wanted, settings.cache, may_fall_back="model" not in settings.model_fields_set
        )
        threading.Thread(target=_load, args=(address, name, settings), daemon=True).start()
        yield settings.model_copy(update={"model": f"ollama_chat/{name}", "model_api_base": address})


@contextmanager
def running_ollama(cache: Path) -> Iterator[str]:
    if _answers(OLLAMA_ADDRESS):
        yield OLLAMA_ADDRESS
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"http://127.0.0.1:{probe.getsockname()[1]}"
    environment = os.environ | {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    environment.setdefault("LLAMA_ARG_CACHE_RAM", "1024")  # MiB of cached prompts, or they grow to 8 GiB
    program = shutil.which("ollama")
    if program is None:
        program = _own_ollama(cache)
        environment.setdefault("OLLAMA_MODELS", str(cache / "ollama-models"))
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "ollama.log").open("w") as log:
        # In a session of its own, so that Ctrl-C lets replies in progress finish first.
        process = subprocess.Popen(
            [program, "serve"], env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        deadline = time.monotonic() + 60
        while not _answers(address):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"Ollama did not start; see {log.name}.")
            time.sleep(0.1)
        yield address
    finally:
        process.terminate()
        process.wait()


def _own_ollama(cache: Path) -> str:
    """Once either build is there, the network is not asked again."""
    with_gpu, from_conda = bool(shutil.which("nvidia-smi")), cache / "ollama"
    released = cache / "ollama-release"
    if (released.exists() or not (from_conda / PROGRAM).exists()) and (
        program := install_release(released, with_gpu=with_gpu)
    ):
        return str(program)
    return str(install_programs(from_conda, "ollama" if with_gpu else "ollama * cpu*") / "ollama")


def _load(address: str, name: str, settings: Settings) -> None:
    """Spare the first customer the wait. If this fails, their turn reports why."""
    options = {"num_ctx": settings.model_context, "num_thread": settings.model_threads}
    with suppress(ResponseError, httpx.HTTPError, ConnectionError):
        Client(address).generate(name, keep_alive="1h", options={k: v for k, v in options.items() if v})


def _answers(address: str) -> bool:
    try:
        return httpx.get(f"{address}/api/version", timeout=1, trust_env=False).is_success
    except httpx.HTTPError:
        return False
