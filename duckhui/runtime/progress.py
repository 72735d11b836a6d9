"""A status line for a person at a terminal or a notebook. A pipe or a file gets nothing."""

import sys
from typing import TextIO


def is_watched(stream: TextIO | None) -> bool:
    return stream is not None and (stream.isatty() or "ipykernel" in sys.modules)


def announce(message: str) -> None:
    if is_watched(sys.stderr):
        print(f"duckhui: {message}", file=sys.stderr, flush=True)


class StatusLine:
    """One line that is rewritten in place and leaves nothing behind."""

    def __init__(self) -> None:
        self._shown = ""

    def show(self, text: str) -> None:
        if text != self._shown and is_watched(sys.stderr):
            padding = " " * (len(self._shown) - len(text))
            print(f"\r{text}{padding}\r", end="", file=sys.stderr, flush=True)
            self._shown = text

    def clear(self) -> None:
        self.show("")
