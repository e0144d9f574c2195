"""What a user is told about a file that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swarmseg.errors import InputError


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that names the file and the cause."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {str(error).removeprefix(f'{path.name}: ')}") from None
    except MemoryError as error:
        raise InputError(f"{path.name}: there is not enough memory to decode it") from error
    except Exception as error:  # Decoders raise errors of every type on damaged files.
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"the file is damaged or cut off ({detail})"
        raise InputError(f"{path.name}: {cause}") from error
