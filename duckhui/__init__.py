"""Exact high-utility itemset mining inside DuckDB."""

from duckhui.api import (
    baskets,
    candidates,
    changes,
    create_index,
    create_stream,
    cumulative_filter,
    drop,
    explain,
    list_stored,
    mine,
    mine_index,
    publish,
    refresh,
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
    "create_index",
    "create_stream",
    "cumulative_filter",
    "drop",
    "explain",
    "generate",
    "list_stored",
    "mine",
    "mine_index",
    "publish",
    "refresh",
    "register",
    "rules",
    "score",
    "windows",
]
