"""The exceptions that duckhui raises."""

import re


class Error(Exception):
    """The root of every duckhui error. Its text names the cause and the cure."""


class OptionError(Error, ValueError):
    """An argument is missing, mistyped or at odds with another."""


class DataError(Error):
    """The source cannot be mined as it is."""


class LimitError(Error):
    """The job would pass `max_results`, `timeout` or the memory it may use."""


class StoreError(Error):
    """A stream or an index cannot be created, read or refreshed."""


def sentence(error: Exception) -> str:
    """DuckDB's message without its heading or its excerpt of SQL that the user never wrote."""
    message = re.split(r"\n+LINE \d+:", str(error))[0]
    return " ".join(re.sub(r"^([A-Za-z ]+ Error: )+", "", message).split())
