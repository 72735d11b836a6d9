"""The UDF that runs the search, and the schema of what SQL hands over to it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.found import codes_of, found_rows
from duckhui.engine.udfs.sales import read_scopes, received
from duckhui.execution.tasks import Search
from duckhui.mining.baskets import Sales, numbers_of
from duckhui.mining.constraints import constraints_of
from duckhui.mining.itemsets import Itemsets


class HandOver(NamedTuple):
    """The struct that comes with the lines."""

    scopes: pa.ChunkedArray  # see `read_scopes`
    baskets_are_numbered: pa.ChunkedArray  # from 0. Else they are any keys, all in one scope.
    required: pa.ChunkedArray  # the keys of the items that every itemset must hold
    consequents: pa.ChunkedArray  # the keys of the items that rules may lead to, if not all
    parents: pa.ChunkedArray  # by key, as in `mining/hierarchy.py`
    decode: pa.ChunkedArray  # Else the results have the items' keys.
    dictionary: pa.ChunkedArray  # to decode with: the item of each key, from 1
    started: pa.ChunkedArray  # for the timeout


def search(
    job_text: pa.ChunkedArray, lines: pa.ChunkedArray, spill: pa.ChunkedArray,
    hand_over: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    given = HandOver(**arrays.members(hand_over))
    job, (numbers, table) = read_job(job_text, given.started), read_scopes(given.scopes)
    dictionary = arrays.elements(given.dictionary) if given.decode[0].as_py() else None
    named = arrays.elements(given.required).to_pylist()  # NULL is no item of the source's type.
    are_numbered = given.baskets_are_numbered[0].as_py()
    with received(job, lines, spill, table, are_numbered, given.parents) as (sales, keys, scopes):
        required = numbers_of(keys, np.array([key or 0 for key in named], np.int64))
        required *= np.array([key is not None for key in named], np.bool_)
        constraints = constraints_of(job.request)._replace(parents=sales.parents)
        wanted = Search(constraints, len(keys), required)
        codes = keys if dictionary is None else codes_of(dictionary)[keys]

        def mine(own: Search) -> Itemsets:
            if isinstance(sales, Sales):
                return own.run(sales.baskets, scopes, job.budget, codes)
            from duckhui.execution.pipeline import mine_spilled  # Small data does without it.

            found = mine_spilled(sales, scopes, own)
            return found._replace(items=codes[found.items])

        consequents = numbers_of(keys, arrays.to_numpy(arrays.elements(given.consequents)))
        found = (
            wanted.leading_to(consequents, mine, job.budget) if len(consequents) else mine(wanted)
        )
    if (numbers != np.arange(len(numbers))).any():
        found = found.in_scopes(numbers)
    return found_rows(found, dictionary)
