"""The profile's file, which is read again when it changes."""

import logging
import time
import tomllib
from pathlib import Path
from threading import Lock

from pydantic import ValidationError

from agent.profile import Profile
from services.validation import describe
from stores.errors import SetupError

log = logging.getLogger(__name__)

SAVING_SECONDS = 2  # an editor may empty the file before it writes it


class ProfileFile:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._reading = Lock()
        self._stamp, self._profile = self._stat(), read_profile(path)
        self._problem: str | None = None

    def profile(self) -> Profile:
        """The last that could be read."""
        with self._reading:
            if (stamp := self._stat()) != self._stamp:
                changed_at, size = stamp
                if size != 0 or time.time() - changed_at > SAVING_SECONDS:
                    self._stamp = stamp
                    self._read_again()
            return self._profile

    def problem(self) -> str | None:
        self.profile()
        return self._problem

    def _read_again(self) -> None:
        try:
            self._profile, self._problem = read_profile(self._path), None
        except SetupError as error:
            self._problem = f"{error} The last good profile stays in use, and a restart would fail."
        log.warning("%s", self._problem or "The profile's file has changed, and has been read again.")

    def _stat(self) -> tuple[float, int | None]:
        try:
            return (
                (found.st_mtime, found.st_size) if (found := self._path and self._path.stat()) else (0, None)
            )
        except OSError:
            return 0, None


def read_profile(path: Path | None) -> Profile:
    if path is None:
        return Profile()
    try:
        return Profile.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        raise SetupError(f"In {path}, {describe(error.errors()[0])}.") from error
    except (OSError, ValueError) as error:
        raise SetupError(f"FRONTDESK_PROFILE must name a UTF-8 TOML file: {error}") from error
