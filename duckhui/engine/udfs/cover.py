"""The UDF that counts, for each itemset, the baskets with any of its members."""

import pyarrow as pa

from duckhui.engine import arrays
from duckhui.mining.covers import count_covers
from duckhui.runtime.budget import Budget


def cover(lines: pa.ChunkedArray, sets: pa.ChunkedArray) -> pa.Array:
    rows = arrays.elements(sets)
    basket, posting = arrays.fields(lines, "basket", "posting")
    starts, members = arrays.lists_to_numpy(rows.field("postings"))
    covered = count_covers(basket, posting, starts, members, Budget())
    return arrays.to_structs(
        set_id=rows.field("set_id"), part=rows.field("part"), covered=arrays.to_arrow(covered)
    )
