"""Finding the files that ship with lmteach, and writing a user's files safely."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def shipped_folder(name: str) -> Path:
    """Where "data" or "notebooks" is: in the package when installed, and beside it in a clone."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def create(path: Path, content: bytes) -> bool:
    """Write a new file, and say whether it was new. Whatever is already there is left alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # Half a file would be taken for the user's work, and never replaced.
        raise
    return True


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a whole file or none of it, so that an interruption leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    try:
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
