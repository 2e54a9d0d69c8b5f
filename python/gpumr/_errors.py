"""What gpumr raises and warns of."""


class Error(Exception):
    """The job failed, as on input that is corrupt or is not text."""


class UsageError(Error, ValueError):
    """An option's value is wrong, or the options make no sense together."""


class Notice(UserWarning):
    """The job succeeded, but skipped some input or met something unexpected."""


def from_engine(kind: str, message: str, code: int) -> Exception:
    if kind == "system":
        return OSError(code, message)  # becomes the subclass for the code
    return UsageError(message) if kind == "usage" else Error(message)


for _public in (Error, UsageError, Notice):
    _public.__module__ = "gpumr"
