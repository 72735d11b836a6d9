"""The UDF that runs the search, and the schema of what SQL hands over to it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.found import codes_of, found_rows
from duckhui.mining.baskets import Runs, find_runs, gather, number_items, runs_of
from duckhui.mining.constraints import constraints_of
from duckhui.mining.coui import run as coui
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.pool import together

LINE = ("basket", "item", "units")  # Integers, or texts for baskets. Items sort as their keys do.
SCOPE = ("scope", "first_basket", "end_basket", "min_units", "min_count")


class HandOver(NamedTuple):
    """The struct that comes with the lines."""

    scopes: pa.ChunkedArray  # a list of SCOPE
    baskets_are_numbered: pa.ChunkedArray  # from 0. Else they are any keys, all in one scope.
    required: pa.ChunkedArray  # the keys of the items that every itemset must hold
    decode: pa.ChunkedArray  # Else the results have the items' keys.
    dictionary: pa.ChunkedArray  # to decode with: the item of each key, from 1
    started: pa.ChunkedArray  # for the timeout


def search(job: pa.ChunkedArray, lines: pa.ChunkedArray, hand_over: pa.ChunkedArray) -> pa.Array:
    given = HandOver(**arrays.members(hand_over))
    request, budget, *_ = read_job(job, given.started)
    basket, (item, units) = arrays.elements(lines).field(LINE[0]), arrays.fields(lines, *LINE[1:])
    numbers, *scopes = arrays.fields(given.scopes, *SCOPE)
    firsts, ends, min_units, min_counts = scopes
    basket_count = int(ends.max(initial=0)) if given.baskets_are_numbered[0].as_py() else None
    dictionary = arrays.elements(given.dictionary) if given.decode[0].as_py() else None
    with budget:
        runs, items = together(
            budget, partial(_runs, basket, basket_count), partial(number_items, item)
        )
        baskets, constraints = gather(runs, items, units), constraints_of(request)
        table = make_scopes(firsts, ends.clip(max=baskets.size), min_units, min_counts)
        required = items.numbers_of(arrays.elements(given.required).to_pylist())
        codes = items.keys if dictionary is None else codes_of(dictionary)[items.keys]
        del runs, items
        found = coui.mine(baskets, table, constraints, len(codes), required, budget, codes)
    if (numbers != np.arange(len(numbers))).any():
        found = found._replace(scopes=numbers.astype(np.uint32)[found.scopes])
    return found_rows(found, dictionary)


def _runs(basket: pa.Array, basket_count: int | None) -> Runs:
    if pa.types.is_integer(basket.type):
        return find_runs(arrays.to_numpy(basket), basket_count)
    import pyarrow.compute as pc  # Integers do without its start-up time.

    if basket.type not in (pa.string(), pa.large_string()):  # `take` refuses views of texts.
        basket = basket.cast(pa.large_string())
    changes = np.ones(len(basket) + 1, np.uint8)
    changes[1:-1] = arrays.to_numpy(pc.not_equal(basket[1:], basket[:-1]).cast(pa.uint8()))
    edges = np.flatnonzero(changes.view(np.bool_))
    owners = basket.take(arrays.to_arrow(edges[:-1])).dictionary_encode()
    return runs_of(edges, arrays.to_numpy(owners.indices), len(owners.dictionary))
