"""Exact high-utility itemset mining inside DuckDB."""

from duckhui.api import (
    baskets,
    candidates,
    changes,
    cumulative_filter,
    explain,
    mine,
    rules,
    score,
    windows,
)
from duckhui.errors import DataError, Error, LimitError, OptionError, StoreError
from duckhui.functions.registry import connect, register
from duckhui.synthetic import generate

__all__ = [
    "DataError",
    "Error",
    "LimitError",
    "OptionError",
    "StoreError",
    "baskets",
    "candidates",
    "changes",
    "connect",
    "cumulative_filter",
    "explain",
    "generate",
    "mine",
    "register",
    "rules",
    "score",
    "windows",
]
