"""Writing a file whole or not at all."""

import contextlib
import glob
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from duckhui.errors import Error

_TOKEN_DIGITS = 12


def beside(target: Path, kind: str, token: str) -> Path:
    """A hidden name in the target's folder, since only a rename within one file system is atomic."""
    return target.with_name(f".{target.name}.{kind}.{token}")


def tokens_beside(target: Path, kind: str) -> list[str]:
    pattern = glob.escape(beside(target, kind, "").name) + "[0-9a-f]" * _TOKEN_DIGITS
    return [path.name[-_TOKEN_DIGITS:] for path in target.parent.glob(pattern)]


@contextlib.contextmanager
def drafting(target: Path) -> Iterator[tuple[Path, str]]:
    """A folder to work in, and its token. Those of writers that were killed are removed."""
    from filelock import FileLock  # Here, so that connecting does without it.

    token = uuid.uuid4().hex[:_TOKEN_DIGITS]
    folder = beside(target, "draft", token)
    try:
        for other in tokens_beside(target, "draft"):
            # The system frees a lock when its process ends.
            with contextlib.suppress(OSError):
                with FileLock(beside(target, "draft", other) / "lock", timeout=0):
                    pass
                shutil.rmtree(beside(target, "draft", other))
        folder.mkdir()  # On Windows, what is made in a folder from mkdtemp stays its owner's alone.
        with FileLock(folder / "lock"):
            (folder / "work").mkdir()
            yield folder / "work", token
    except OSError as error:
        raise Error(f"Cannot write {target}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place if the block succeeds."""
    with drafting(target) as (folder, _):
        yield folder / target.name
        (folder / target.name).replace(target)
