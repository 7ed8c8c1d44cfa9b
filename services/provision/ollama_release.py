"""Ollama's own build for Linux. It repacks a model's weights for the processor, which conda-forge's does not."""

import hashlib
import platform
import tarfile
import tempfile
from pathlib import Path

import httpx
import zstandard
from filelock import FileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress

RELEASE = "https://github.com/ollama/ollama/releases/download/v0.32.15"  # the chart's version
MACHINES = {"x86_64": "amd64", "aarch64": "arm64"}
PROGRAM = Path("bin/ollama")


def install_release(folder: Path, *, with_gpu: bool, release: str = RELEASE) -> Path | None:
    """The program. None if there is no build for this machine, or it cannot be fetched whole."""
    if platform.system() != "Linux" or platform.machine() not in MACHINES:
        return None
    name = f"ollama-linux-{MACHINES[platform.machine()]}.tar.zst"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.exists():
            try:
                _download(release, name, archive := Path(scratch, name))
                _unpack(archive, Path(scratch, "unpacked"), with_gpu)
            except (httpx.HTTPError, ValueError, OSError, tarfile.TarError, zstandard.ZstdError):
                return None
            Path(scratch, "unpacked").rename(folder)
    return folder / PROGRAM


def _download(release: str, name: str, target: Path) -> None:
    columns = *Progress.get_default_columns(), DownloadColumn()
    with httpx.Client(
        base_url=release, follow_redirects=True, timeout=httpx.Timeout(60, connect=5)
    ) as client:
        sums = client.get("sha256sum.txt").raise_for_status().text.splitlines()
        digest = hashlib.sha256()
        with (
            client.stream("GET", name) as response,
            target.open("wb") as file,
            Progress(*columns, console=Console(stderr=True), transient=True) as progress,
        ):
            size = int(response.raise_for_status().headers.get("content-length", 0))
            task = progress.add_task("Fetching Ollama, once", total=size or None)
            for piece in response.iter_bytes():
                digest.update(piece)
                progress.advance(task, file.write(piece))
    if not any(line.startswith(digest.hexdigest()) and line.endswith(name) for line in sums):
        raise ValueError("the checksum is wrong")


def _unpack(archive: Path, folder: Path, with_gpu: bool) -> None:
    """Most of it is CUDA."""
    with zstandard.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        tar.extractall(folder, (each for each in tar if with_gpu or "/cuda" not in each.name), filter="data")
