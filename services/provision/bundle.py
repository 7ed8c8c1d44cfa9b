"""What a site with no network needs, in one folder: models, the chart, the list of images, and checksums."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import yaml
from ollama import Client

from services.provision.embedders import FILES, embedding_folder
from services.provision.judge import judge_folder
from services.provision.ollama import local_model
from services.settings import DEFAULT_EMBEDDING_MODEL, Settings
from stores.errors import SetupError


def pack(settings: Settings, chart: Path, folder: Path) -> list[str]:
    """Returns the images that the chart runs."""
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is not empty; name a new folder.")
    if not (chart / "Chart.yaml").is_file():
        raise SetupError(f"{chart} is no chart; run this in a checkout, or pass --chart.")
    images = _images(chart)
    _copy(Path(__file__).with_name("load.sh"), folder / "load.sh").chmod(0o755)
    (folder / "images.txt").write_text("".join(f"{image}\n" for image in images))
    shutil.move(
        shutil.make_archive(str(folder / "chart"), "gztar", chart.parent, chart.name),
        folder / "frontdesk.tgz",
    )
    _copy(chart / "values-airgap.yaml", folder / "values-airgap.yaml")
    _pack_embedder(settings.embedding_model or DEFAULT_EMBEDDING_MODEL, folder / "huggingface")
    shutil.copytree(judge_folder(), folder / "huggingface" / judge_folder().name)
    with local_model(settings) as served:
        (folder / "model.txt").write_text(f"{served.model}\n")
        if served.model.startswith("ollama_chat/"):
            _pack_model(str(served.model_api_base), served.model.partition("/")[2], folder / "ollama")
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    (folder / "SHA256SUMS").write_text(
        "".join(f"{_digest(path)}  {path.relative_to(folder)}\n" for path in files)
    )
    return images


def _images(chart: Path) -> list[str]:
    values = yaml.safe_load((chart / "values.yaml").read_text("utf-8"))
    images = [part["image"] for part in (values, values["ollama"], values["qdrant"], values["postgres"])]
    return [f"{image['repository']}:{image['tag']}" for image in images]


def _pack_embedder(name: str, target: Path) -> None:
    """In the layout of Hugging Face's cache. A folder or a hosted model is the operator's to bring."""
    if not name.startswith("litellm:") and not Path(name).expanduser().is_dir():
        snapshot = embedding_folder(name)
        repository = snapshot.parents[1]
        for path in (repository / "refs" / "main", *(snapshot / file for file in FILES)):
            if path.exists():
                _copy(path, target / path.relative_to(repository.parent))


def _pack_model(address: str, name: str, target: Path) -> None:
    """Ollama has no export, so its own files are copied."""
    weights = re.findall(r"^FROM (/.+)$", Client(address).show(name).modelfile or "", re.MULTILINE)
    store, (model, _, tag) = Path(weights[0]).parents[1], name.partition(":")
    manifest = next(store.glob(f"manifests/**/{model}/{tag or 'latest'}"), None)
    if manifest is None:
        raise SetupError(
            f"Cannot read Ollama's files in {store}; run this on its machine, as a user who can."
        )
    listed = json.loads(manifest.read_text())
    blobs = [
        store / "blobs" / each["digest"].replace(":", "-") for each in (listed["config"], *listed["layers"])
    ]
    for path in (manifest, *blobs):
        _copy(path, target / path.relative_to(store))


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(source, target)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
