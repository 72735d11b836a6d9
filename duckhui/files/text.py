"""A file's bytes as UTF-8 with line feeds, a piece at a time."""

import codecs
import io
import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import chardet
import pyarrow as pa

from duckhui.errors import DataError, OptionError
from duckhui.files.options import how_to_set

_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
# What tills and spreadsheets write. Rarer encodings would win on the few words of a small file.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp850", "cp866", "cp874", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_LINES_SHOWN = 2000
_PIECE_BYTES = 2**20
_CURE = f"name its encoding with {how_to_set('encoding', 'NAME')}"
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def as_utf8(path: Path, encoding: str | None, folder: Path) -> Path:
    """The file itself if it is that already, and else a copy in the folder."""
    raw, compression = path, _COMPRESSIONS.get(path.suffix.lower())
    if compression or not path.is_file():  # A pipe can be read only once.
        raw = folder / "bytes"
        with path.open("rb") as packed, raw.open("wb") as unpacked:
            stream = pa.CompressedInputStream(packed, compression) if compression else packed
            shutil.copyfileobj(stream, unpacked, _PIECE_BYTES)
    with raw.open("rb") as file:
        start = file.read(_PIECE_BYTES)
    if start.startswith(codecs.BOM_UTF8):
        encoding = encoding or "utf-8"
    is_wide = b"\0" in start[:200].rstrip(b"\0")  # Such characters cannot be split byte by byte.
    names, is_plain = (start, False) if is_wide else _survey(raw)
    encoding = encoding or chardet.detect(names, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise DataError(f"{path} does not look like text: if it is, {_CURE}.")
    try:
        "".encode(encoding)
    except LookupError as error:
        raise OptionError(f"Cannot read {path}: {error}.") from None
    encoding = codecs.lookup(encoding).name
    if encoding in ("utf-16", "utf-32") and not start.startswith((*_MARKS, codecs.BOM_UTF32_BE)):
        encoding += "-le"
    is_plain = is_plain and encoding in ("utf-8", "ascii") and not start.startswith(_MARKS)
    if names or not is_plain:  # Plain text beyond ASCII is still checked.
        with open(os.devnull if is_plain else folder / "text", "wb") as copy:
            copy.writelines(piece.encode() for piece in _decoded(path, raw, encoding))
    return raw if is_plain else folder / "text"


def whole_lines(path: Path) -> Iterator[bytes]:
    """The file in pieces that end where a line does."""
    with path.open("rb") as file:
        rest = b""
        while piece := file.read(_PIECE_BYTES):
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r") + 1
            if end:
                yield rest + piece[:end]
            rest = piece[end:] if end else rest + piece
        yield rest


def _survey(path: Path) -> tuple[bytes, bool]:
    """The first cells beyond ASCII, and whether the file is free of CR and NUL.

    chardet judges prose, and is misled by the figures around such cells.
    """
    lines: list[bytes] = []
    is_plain = True
    for piece in whole_lines(path):
        is_plain = is_plain and b"\r" not in piece and b"\0" not in piece
        if len(lines) < _LINES_SHOWN and not piece.isascii():
            found = (line for line in piece.splitlines() if not line.isascii())
            lines += islice(found, _LINES_SHOWN - len(lines))
    cells = re.split(rb"[\0-\x1f,;]", b"\n".join(lines))
    return b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii())), is_plain


def _decoded(path: Path, raw: Path, encoding: str) -> Iterator[str]:
    """Without a BOM at the start or NULs at the end."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line, padding = 1, ""
    with raw.open("rb") as file:
        for number, piece in enumerate(chain(iter(partial(file.read, _PIECE_BYTES), b""), [b""])):
            try:
                text = padding + decoder.decode(piece, final=not piece)
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(encoding, "replace")
                line += len(re.findall(r"\r\n?|\n", before))
                raise DataError(
                    f"Cannot read {path} as {encoding}: line {line} has the byte "
                    f"{error.object[error.start]:#04x}. Correct that line, or {_CURE}."
                ) from None
            line += text.count("\n")
            kept = text.rstrip("\0")
            padding = text[len(kept) :]
            yield kept if number else kept.lstrip("\ufeff")
