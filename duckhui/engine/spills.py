"""The spills that are open between the UDF that starts one and the UDF that mines it.

DuckDB does not say when a query ends. So a spill that is never mined is closed on Ctrl-C, at its
timeout, at the connection's next call and when the connection goes.
"""

import itertools
from contextlib import ExitStack
from typing import Any, NamedTuple


class _Open(NamedTuple):
    connection: int
    spill: Any
    resources: ExitStack


_tokens = itertools.count(1)
_open: dict[int, _Open] = {}


def new_token() -> int:
    return next(_tokens)


def keep(token: int, connection: int, spill: Any, resources: ExitStack) -> None:
    _open[token] = _Open(connection, spill, resources)


def find(token: int) -> Any:
    """None if it has been closed."""
    return own.spill if (own := _open.get(token)) else None


def take(token: int) -> tuple[Any, ExitStack]:
    """From now on the caller closes it."""
    own = _open.pop(token, None)
    return (own.spill, own.resources) if own else (None, ExitStack())


def close(token: int) -> None:
    take(token)[1].close()


def close_all_of(connection: int) -> None:
    for token, own in list(_open.items()):
        if own.connection == connection:
            close(token)
