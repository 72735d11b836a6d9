"""A dbt-duckdb plugin. With `plugins: [{module: duckhui.dbt}]`, a model can select from hui_mine."""

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

import duckhui


class Plugin(BasePlugin):  # type: ignore[misc]
    def configure_cursor(self, cursor: DuckDBPyConnection) -> None:
        # dbt runs each model on a cursor, and a cursor has macros of its own.
        duckhui.register(cursor)
