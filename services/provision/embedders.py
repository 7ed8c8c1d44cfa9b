"""The folder of an embedding model, by its name at Hugging Face or its path."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from services.provision.hub import download, is_cached
from stores.errors import SetupError
from stores.onnx_encoder import POOLING, PROMPTS

NETWORK = "onnx/model.onnx"
TOKENIZER = ("tokenizer_config.json", "tokenizer.json")
WEIGHTS = ("model.safetensors", "config.json")
FILES = (NETWORK, *TOKENIZER, POOLING, PROMPTS)  # the last two if the model has them


def embedding_folder(model: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _downloaded(model)
    needed = TOKENIZER if (folder / NETWORK).exists() else (*TOKENIZER, *WEIGHTS)
    if missing := [name for name in needed if not (folder / name).exists()]:
        raise SetupError(f"The embedding model in {folder} lacks {', '.join(missing)}.")
    if not (folder / NETWORK).exists():
        _convert(folder)
    return folder


def _downloaded(model: str) -> Path:
    """Once the network is there, nothing is asked for again, not even the files that the model may lack."""
    folder = download(model, TOKENIZER)
    if not is_cached(model, NETWORK):
        for name in (POOLING, PROMPTS, NETWORK):
            with suppress(SetupError):
                download(model, (name,))
    return folder if (folder / NETWORK).exists() else download(model, WEIGHTS)


def _convert(folder: Path) -> None:
    from services.provision import bert  # onnx takes a while to import

    try:
        with FileLock(folder / "converting.lock"):
            if not (folder / NETWORK).exists():
                bert.convert(folder, folder / NETWORK)
    except OSError as error:
        raise SetupError(f"Cannot write {NETWORK} into {folder} ({error.strerror}).") from error
