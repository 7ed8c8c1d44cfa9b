"""Programs from conda-forge, installed into a folder with no package manager needed."""

import asyncio
from pathlib import Path

from filelock import FileLock
from rattler import VirtualPackage, install, solve

from stores.errors import SetupError


def install_programs(folder: Path, *specs: str) -> Path:
    """Install once, and return the folder of the programs."""

    async def fetch() -> None:
        packages = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        await install(packages, target_prefix=folder)

    done = folder / ".installed"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not done.exists():
            try:
                asyncio.run(fetch())
            except Exception as error:  # rattler's errors share no base class
                name = specs[0].split()[0]
                raise SetupError(
                    f"Could not install {name} from conda-forge; install it yourself. ({error})"
                ) from error
            done.touch()
    return folder / "bin"
