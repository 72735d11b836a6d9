"""Names and texts as SQL. DuckDB has no escapes but the doubled quote."""

from duckhui.errors import LimitError, coded


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def limit_error(message: str) -> str:
    """The argument of an error() that is to arrive as a LimitError."""
    return literal(coded(LimitError, message))
