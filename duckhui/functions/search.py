"""The UDF that runs the search."""

from fractions import Fraction

import numpy as np
import pyarrow as pa

from duckhui.functions import arrays
from duckhui.functions.jobs import read_job
from duckhui.mining import coui
from duckhui.mining.baskets import group_lines
from duckhui.mining.goal import ALL, CLOSED, MAXIMAL, Goal
from duckhui.mining.itemsets import look_up
from duckhui.mining.jit import Array
from duckhui.request import Request


def make_goal(request: Request) -> Goal:
    """The part of the goal that all scopes share."""
    goal = Goal(
        min_length=request.lengths[0],
        max_length=request.lengths[1],
        top_k=request.top_k or 0,
        kind={"all": ALL, "closed": CLOSED, "maximal": MAXIMAL}[request.kind],
        min_lift=_ratio(request.min_lift),
        min_bond=_ratio(request.min_bond),
        min_all_confidence=_ratio(request.min_all_confidence),
    )
    return _for_rules(request, goal) if request.function == "hui_rules" else goal


def _for_rules(request: Request, goal: Goal) -> Goal:
    goal = goal._replace(min_lift=0.0)
    named_in_full = request.antecedent and set(request.containing) - set(request.antecedent)
    if named_in_full or goal.kind == MAXIMAL:
        return goal
    # The best k rules come from the best k itemsets among those that yield any rule.
    return goal._replace(
        min_rule_confidence=_ratio(request.min_confidence),
        min_rule_lift=_ratio(request.min_lift),
        fixed_antecedent=bool(request.antecedent),
    )


def _ratio(value: Fraction | None) -> float:
    return float(value or 0)


def search(
    job: pa.ChunkedArray,
    lines: pa.ChunkedArray,
    scopes: pa.ChunkedArray,
    required: pa.ChunkedArray,
    started: pa.ChunkedArray,
    dictionary: pa.ChunkedArray,
) -> pa.Array:
    request, watch, *_ = read_job(job, started)
    basket, item, units = arrays.fields(lines)
    numbers, firsts, sizes, min_units, min_counts = arrays.fields(scopes)
    item_count = int(item.max(initial=0)) + 1
    with watch:
        baskets = group_lines(basket, item, units, int((firsts + sizes).max(initial=0)), item_count)
        goal = make_goal(request)
        tasks = [
            coui.Scope(
                baskets.between(first, first + size),
                goal._replace(min_utility=min_utility, min_support=min_support),
            )
            for first, size, min_utility, min_support in zip(
                firsts.tolist(),
                sizes.tolist(),
                min_units.tolist(),
                min_counts.tolist(),
                strict=True,
            )
        ]
        mined = coui.mine(tasks, item_count, arrays.to_numpy(arrays.elements(required)), watch)
    values = arrays.elements(dictionary) if arrays.is_list(dictionary) else None
    return found_rows(mined._replace(scopes=numbers[mined.scopes]), values)


def found_rows(mined: coui.Mined, values: pa.Array | None = None) -> pa.Array:
    """With `values`, the items are those and not their numbers."""
    itemsets = mined.itemsets
    items = arrays.to_arrow(itemsets.items) if values is None else _spell(itemsets.items, values)
    return arrays.to_structs(
        scope=arrays.to_arrow(mined.scopes),
        items=arrays.to_lists(itemsets.starts, items),
        units=arrays.to_arrow(itemsets.utilities),
        support=arrays.to_arrow(itemsets.supports),
    )


def _spell(numbers: Array, values: pa.Array) -> pa.Array:
    if len(numbers) == 0:
        return values.slice(0, 0)  # An empty dictionary array is a fatal error in DuckDB 1.4.
    if pa.types.is_integer(values.type):
        own = arrays.to_numpy(values)
        spelled, view = arrays.blank(len(numbers), own.dtype)
        look_up(numbers, own.astype(np.int64), view)
        return spelled
    places, view = arrays.blank(len(numbers), np.dtype(np.int32))
    np.subtract(numbers.view(np.int32), 1, out=view)
    return pa.DictionaryArray.from_arrays(places, values, safe=False)
