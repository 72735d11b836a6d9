"""The exceptions that duckhui raises, and the codes that carry their class through SQL."""

import re


class Error(Exception):
    """The root of every duckhui error. Its text names the cause and the cure."""

    code = "HUI-ERROR"


class OptionError(Error, ValueError):
    """An argument is missing, mistyped or at odds with another."""

    code = "HUI-OPTION"


class DataError(Error):
    """The source cannot be mined as it is."""

    code = "HUI-DATA"


class LimitError(Error):
    """The job would pass `max_results`, `timeout` or the memory it may use."""

    code = "HUI-LIMIT"


class StoreError(Error):
    """A stream or an index cannot be created, read or refreshed."""

    code = "HUI-STORE"


_CLASSES = {each.code: each for each in (Error, OptionError, DataError, LimitError, StoreError)}
# Only at the very start, where no text of the user's can stand.
_HEADING = re.compile(rf"(?:[A-Za-z ]+ Error: )*(?:\[({'|'.join(_CLASSES)})\] )?")


def coded(kind: type[Error], message: str) -> str:
    """The text to give to SQL's error()."""
    return f"[{kind.code}] {message}"


def sentence(error: Exception) -> str:
    """DuckDB's message without its heading or its excerpt of SQL that the user never wrote."""
    message = re.split(r"\n+LINE \d+:", str(error))[0]
    return " ".join(_HEADING.sub("", message, count=1).split())


def as_own(error: Exception, default: type[Error] = DataError) -> Error:
    """One of DuckDB's errors as duckhui's: of the class that its code names, if it has one."""
    import duckdb  # Here, so that `duckhui --help` does without it.

    if isinstance(error, Error):
        return error
    if isinstance(error, duckdb.OutOfMemoryException):
        default = LimitError
    (code,) = _HEADING.findall(str(error))[:1]
    return _CLASSES.get(code, default)(sentence(error))


def for_sql(error: Exception, default: type[Error] = DataError) -> str:
    """An error as the text that raises it again in SQL."""
    own = as_own(error, default)
    return coded(type(own), str(own))
