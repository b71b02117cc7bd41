"""Reading and writing whole files."""

import os
import uuid
from pathlib import Path

from exactpoly import limits
from exactpoly.errors import InputError

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """The text of a UTF-8 file, with or without a byte order mark."""
    try:
        limits.require_within(Path(path).stat().st_size, limits.FILE_BYTES, "bytes in the file")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it again with the encoding UTF-8") from None


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Replace the file at `path` in one step, so that a failure leaves an earlier file whole."""
    destination = Path(path).resolve()
    if destination.exists() and not destination.is_file():
        raise InputError(f"{path}: cannot be written: it is not a regular file")
    draft = destination.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(destination)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
