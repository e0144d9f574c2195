"""Small versioned JSON files among the results, and users' files in the way of ours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.study.geojson import Json

FORMAT_VERSION = 1


class DamagedError(InputError):
    """A file is not what swarmseg wrote."""


def write_json(path: Path, content: Json) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION} | content, allow_nan=False)
    write_atomically(path, text.encode())


def set_aside(path: Path) -> str:
    """Keep a file that another program has saved under a free name, and return a note of it."""
    names = (path.with_stem(f"{path.stem} (yours {number})") for number in count(1))
    aside = path.rename(next(name for name in names if not name.exists()))
    return f"{path.name} was saved by another program, and is kept as {aside.name}"


@contextmanager
def reading_json(path: Path) -> Iterator[Json]:
    """The content, empty if there is no file. A fault in using it is blamed on the file too."""
    try:
        content = json.loads(path.read_bytes()) if path.exists() else {}
        if content and content["format_version"] > FORMAT_VERSION:
            raise InputError("it was written by a newer swarmseg")
        yield content
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DamagedError(f"{path} is damaged; restore it, or move it away") from error
