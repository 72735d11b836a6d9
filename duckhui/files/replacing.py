"""Writing a file whole or not at all."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from duckhui.errors import Error


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place if the block succeeds."""
    try:
        # Beside the target, because only a rename within one file system is atomic.
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise Error(f"Cannot write {target}: {error.strerror or error}.") from None
