"""Every failure that Frontdesk expects. Messages name the cause and hold no customer text.

FrontdeskError
├── SetupError
├── InvalidInput
│   ├── TooLarge
│   └── Unreadable
├── NotFound
├── Conflict
├── TooMany
└── Unavailable
    ├── DiskFull
    ├── IndexUnavailable
    │   └── IndexLost
    └── ModelUnavailable
"""


class FrontdeskError(Exception):
    """The base class."""


class SetupError(FrontdeskError):
    """The service cannot start until the operator changes something."""


class InvalidInput(FrontdeskError):
    """The input is wrong, so trying again will not help."""


class TooLarge(InvalidInput):
    """The input is past a stated limit."""


class Unreadable(InvalidInput):
    """No text can be had from a document."""


class NotFound(FrontdeskError):
    """The thing does not exist, or belongs to someone else."""


class Conflict(FrontdeskError):
    """The request does not fit the current state."""


class TooMany(FrontdeskError):
    """The caller is past a stated rate, or the service is full."""

    def __init__(self, message: str, retry_after: int = 5) -> None:
        super().__init__(message)
        self.headers = {"Retry-After": str(retry_after)}


class Unavailable(FrontdeskError):
    """Something we depend on is down; trying again may help."""


class DiskFull(Unavailable):
    """There is too little room to store this."""

    def __init__(self) -> None:
        super().__init__("The disk is nearly full, so this was not stored. Make room, and try again.")


class IndexUnavailable(Unavailable):
    """Qdrant, or a hosted embedding model, did not answer."""


class IndexLost(IndexUnavailable):
    """Qdrant answered, and does not have the collection that SQL names."""

    def __init__(self) -> None:
        super().__init__("Qdrant does not have the index's collections; run `frontdesk reindex`.")


class ModelUnavailable(Unavailable):
    """No configured model finished a reply in time."""
