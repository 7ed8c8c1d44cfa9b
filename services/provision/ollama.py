"""A running Ollama with the wanted model in it."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from ollama import Client, ResponseError
from rich.console import Console
from rich.progress import DownloadColumn, Progress, track

from services.provision import smollm3
from services.provision.conda import install_programs
from services.provision.hub import download, download_to
from services.settings import OLLAMA_ADDRESS, Settings
from stores.errors import SetupError

FALLBACK = "smollm3-3b"
SMOLLM2 = {
    f"smollm2-{size.lower()}": f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")
}
SMOLLM2_FILES = (
    "model.safetensors",
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
)

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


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
        build = "ollama" if shutil.which("nvidia-smi") else "ollama * cpu*"
        program = str(install_programs(cache / "ollama", build) / "ollama")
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


def provide(address: str, name: str, cache: Path, *, may_fall_back: bool = False) -> str:
    """Make sure that Ollama has the model. Returns its name, or the fallback's."""
    client = Client(address)
    present = {str(entry.model).removesuffix(":latest") for entry in client.list().models}
    if name.removesuffix(":latest") in present:
        return name
    if may_fall_back and FALLBACK in present:
        console.print(
            f"Using {FALLBACK}. To try the better {name} again, set FRONTDESK_MODEL=ollama_chat/{name}."
        )
        return FALLBACK
    try:
        if name == FALLBACK:
            _import_smollm3(client, cache)
        elif name in SMOLLM2:
            _import_smollm2(client, name)
        else:
            _pull(client, name)
    except ResponseError as error:
        if not may_fall_back:
            raise SetupError(
                f"Ollama could not get {name} ({error.error}); check FRONTDESK_MODEL and the network."
            ) from error
        console.print(f"Ollama could not pull {name}, so the smaller {FALLBACK} from Hugging Face stands in.")
        return provide(address, FALLBACK, cache)
    return name


def _pull(client: Client, name: str) -> None:
    with Progress(
        *Progress.get_default_columns(), DownloadColumn(), console=console, transient=True
    ) as progress:
        task = progress.add_task(f"Pulling {name}", total=None)
        for update in client.pull(name, stream=True):
            progress.update(task, completed=update.completed, total=update.total)


def _import_smollm3(client: Client, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    for abandoned in cache.glob(f"{FALLBACK}-*"):  # by an import that was killed
        shutil.rmtree(abandoned)
    if (free := shutil.disk_usage(cache).free / 1e9) < smollm3.GIGABYTES_NEEDED:
        raise SetupError(
            f"Importing {FALLBACK} needs {smollm3.GIGABYTES_NEEDED} GB for a while, and {cache} has "
            f"{free:.1f} GB free; make room, or set FRONTDESK_CACHE to a folder on another disk."
        )
    console.print(f"Fetching {FALLBACK}, once: 6 GB to download, of which 2 GB stay.")
    with tempfile.TemporaryDirectory(prefix=f"{FALLBACK}-", dir=cache) as scratch:
        source = download_to(Path(scratch, "source"), smollm3.REPOSITORY, smollm3.FILES)
        weights = Path(scratch, "model.gguf")
        for _ in track(smollm3.convert(source, weights), "Converting", smollm3.TENSORS, console=console):
            pass
        shutil.rmtree(source)
        with console.status("Handing it to Ollama"):
            client.create(
                FALLBACK,
                files={weights.name: client.create_blob(weights)},
                template=Path(__file__).with_name("smollm3.template").read_text(),
                parameters={"stop": ["<|im_end|>"]},
            )


def _import_smollm2(client: Client, name: str) -> None:
    folder = download(SMOLLM2[name], SMOLLM2_FILES)
    with console.status(f"Converting {name} for Ollama. This takes a minute or two, once."):
        client.create(
            name,
            quantize="q8_0",
            files={file: client.create_blob(folder / file) for file in SMOLLM2_FILES},
            template=Path(__file__).with_name("smollm2.template").read_text(),
            parameters={"stop": ["<|im_end|>"]},
        )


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
