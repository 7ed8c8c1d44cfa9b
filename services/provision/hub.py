"""Model files from Hugging Face. The network is used only for files that are not yet in the cache."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from stores.errors import SetupError


def download(repository: str, files: tuple[str, ...]) -> Path:
    """The folder that holds the files. The last of them must lie at its top."""
    for name in files:
        try:
            cached = try_to_load_from_cache(repository, name)
        except ValueError as error:
            raise SetupError(f"{repository} is neither a folder nor a name at Hugging Face.") from error
        path = cached if isinstance(cached, str) else _fetch(repository, name, None)
    return Path(path).parent


def is_cached(repository: str, name: str) -> bool:
    return isinstance(try_to_load_from_cache(repository, name), str)


def download_to(folder: Path, repository: str, files: tuple[str, ...]) -> Path:
    """Bypasses the cache, for files that are only converted and then deleted."""
    for name in files:
        _fetch(repository, name, folder)
    return folder


def _fetch(repository: str, name: str, folder: Path | None) -> str:
    try:
        return hf_hub_download(repository, name, local_dir=folder)
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the disk's
        raise SetupError(
            f"Could not get {name} of {repository} from Hugging Face ({type(error).__name__}); "
            "check the name and the network."
        ) from error
