"""Exact high-utility itemset mining inside DuckDB."""

import importlib
from typing import TYPE_CHECKING

from duckhui.errors import DataError, Error, LimitError, OptionError, StoreError

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Error",
    "LimitError",
    "OptionError",
    "StoreError",
    "baskets",
    "bundles",
    "candidates",
    "changes",
    "connect",
    "contrast",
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
    "read",
    "recommend",
    "refresh",
    "register",
    "rules",
    "score",
    "to_spmf",
    "windows",
]

if TYPE_CHECKING:
    from duckhui.api import (
        baskets,
        bundles,
        candidates,
        changes,
        contrast,
        create_index,
        create_stream,
        cumulative_filter,
        drop,
        explain,
        list_stored,
        mine,
        mine_index,
        publish,
        read,
        recommend,
        refresh,
        rules,
        score,
        to_spmf,
        windows,
    )
    from duckhui.engine.registry import connect, register
    from duckhui.synthetic.generator import generate
else:
    # Imported on first use, so that `duckhui --help` does not wait for DuckDB.
    _HOMES = {
        "connect": "engine.registry",
        "register": "engine.registry",
        "generate": "synthetic.generator",
    }

    def __getattr__(name):
        if name == "charts":
            return importlib.import_module("duckhui.charts")
        if name not in __all__:
            raise AttributeError(f"module 'duckhui' has no attribute {name!r}")
        return getattr(importlib.import_module(f"duckhui.{_HOMES.get(name, 'api')}"), name)

    def __dir__():
        return [*__all__, "charts"]
