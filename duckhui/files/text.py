"""A file's bytes as text."""

import codecs
import io
import re
from itertools import islice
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


def read_text(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    if compression := _COMPRESSIONS.get(path.suffix.lower()):
        data = pa.input_stream(pa.py_buffer(data), compression).read()
    if data.startswith(codecs.BOM_UTF8):
        encoding = encoding or "utf-8"
    encoding = encoding or chardet.detect(_names(data), include_encodings=_ENCODINGS)["encoding"]
    cure = f"name its encoding with {how_to_set('encoding', 'NAME')}"
    if encoding is None:
        raise DataError(f"{path} does not look like text: if it is, {cure}.")
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise OptionError(f"Cannot read {path}: {error}.") from None
    except UnicodeDecodeError as error:
        line = _with_line_feeds(error.object[: error.start].decode(encoding)).count("\n") + 1
        raise DataError(
            f"Cannot read {path} as {encoding}: line {line} has the byte "
            f"{error.object[error.start]:#04x}. Correct that line, or {cure}."
        ) from None
    return _with_line_feeds(text.lstrip("\ufeff").rstrip("\0"))


def _names(data: bytes) -> bytes:
    """The cells beyond ASCII. chardet judges prose, and is misled by the figures around them."""
    if b"\0" in data[:200].rstrip(b"\0"):  # Wide characters cannot be split byte by byte.
        return data
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), _LINES_SHOWN)
    cells = re.split(rb"[\0-\x1f,;]", b"".join(lines))
    return b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
