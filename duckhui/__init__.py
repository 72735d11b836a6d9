"""Exact high-utility itemset mining inside DuckDB."""

from duckhui.api import baskets, mine, rules, score
from duckhui.errors import DataError, Error, LimitError, OptionError, StoreError
from duckhui.functions.registry import connect, register

__all__ = [
    "DataError",
    "Error",
    "LimitError",
    "OptionError",
    "StoreError",
    "baskets",
    "connect",
    "mine",
    "register",
    "rules",
    "score",
]
