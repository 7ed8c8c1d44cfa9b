"""Getting a chat model into Ollama: pulled from its registry, or converted from Hugging Face."""

import re
import shutil
import tempfile
from pathlib import Path

import httpx
from ollama import Client, ResponseError
from rich.console import Console
from rich.progress import DownloadColumn, Progress, track

from services.provision import smollm3
from services.provision.hub import download, download_to
from stores.errors import SetupError

FALLBACK = "smollm3-3b"
AT_EIGHT_BITS = {"qwen3:4b-instruct": "qwen3:4b-instruct-2507-q8_0"}
FIRST_TO_REPACK = (0, 30)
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


def provide(address: str, name: str, cache: Path, *, may_fall_back: bool = False) -> str:
    """Make sure that Ollama has the model. Returns its name, or the fallback's."""
    client = Client(address)
    present = {str(entry.model).removesuffix(":latest") for entry in client.list().models}
    if name.removesuffix(":latest") in present:
        return name
    wants_eight_bits = not _reads_four_bits_faster(address)
    if may_fall_back and wants_eight_bits and name in AT_EIGHT_BITS:  # the operator has named no model
        return provide(address, AT_EIGHT_BITS[name], cache, may_fall_back=True)
    if may_fall_back and FALLBACK in present:
        console.print(
            f"Using {FALLBACK}. To try the better {name} again, set FRONTDESK_MODEL=ollama_chat/{name}."
        )
        return FALLBACK
    try:
        if name == FALLBACK:
            _import_smollm3(client, cache, "Q8_0" if wants_eight_bits else "Q4_0")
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


def _reads_four_bits_faster(address: str) -> bool:
    """On a processor, it does only if it repacks them. A GPU always does."""
    version = httpx.get(f"{address}/api/version", trust_env=False).json()["version"]
    return tuple(map(int, re.findall(r"\d+", version))) >= FIRST_TO_REPACK or bool(shutil.which("nvidia-smi"))


def _pull(client: Client, name: str) -> None:
    with Progress(
        *Progress.get_default_columns(), DownloadColumn(), console=console, transient=True
    ) as progress:
        task = progress.add_task(f"Pulling {name}", total=None)
        for update in client.pull(name, stream=True):
            progress.update(task, completed=update.completed, total=update.total)


def _import_smollm3(client: Client, cache: Path, kind: str) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    for abandoned in cache.glob(f"{FALLBACK}-*"):  # by an import that was killed
        shutil.rmtree(abandoned)
    if (free := shutil.disk_usage(cache).free / 1e9) < smollm3.GIGABYTES_NEEDED:
        raise SetupError(
            f"Importing {FALLBACK} needs {smollm3.GIGABYTES_NEEDED} GB for a while, and {cache} has "
            f"{free:.1f} GB free; make room, or set FRONTDESK_CACHE to a folder on another disk."
        )
    console.print(f"Fetching {FALLBACK}, once: 6 GB to download, of which 2 to 3 stay.")
    with tempfile.TemporaryDirectory(prefix=f"{FALLBACK}-", dir=cache) as scratch:
        source = download_to(Path(scratch, "source"), smollm3.REPOSITORY, smollm3.FILES)
        weights = Path(scratch, "model.gguf")
        for _ in track(
            smollm3.convert(source, weights, kind), "Converting", smollm3.TENSORS, console=console
        ):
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
