"""What a reader can be told about a file that does not say it itself."""

from typing import NamedTuple


class ReadOptions(NamedTuple):
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    layout: str | None = None


HELP = {
    "decimal": "The decimal mark, . or , where the file leaves it open.",
    "date_order": "dmy, mdy or ymd, where the file leaves it open.",
    "encoding": "The encoding of the text, such as cp1252, if it is not recognised.",
    "delimiter": "The character between fields, if it is not recognised.",
    "sheet": "The sheet of a workbook.",
    "header_row": "The row with the column names, from 1, if it is not recognised.",
    "layout": "baskets, for a basket to a line, or wide, for a column to an item. Default: lines.",
}


def how_to_set(name: str, *values: str) -> str:
    """For a message that both Python and the command line may show."""
    flags = " or ".join(f"--{name.replace('_', '-')} {value}" for value in values)
    return f"{flags} (in Python, duckhui.read(path, {name}=...))"
