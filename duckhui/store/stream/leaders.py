"""Mining a window from its partitions, so that a slide searches only the new one.

Each partition is searched once, at a *floor* under its share of the threshold, and what reaches
that *leads* it. If a window's floors add up to less than its threshold, each of its results leads
some partition. The leaders that may reach the threshold are then counted exactly.
"""

from dataclasses import replace

from duckhui.plan import counting
from duckhui.plan.sales import Sales
from duckhui.plan.units import BEYOND_ANY_TOTAL
from duckhui.request import Request
from duckhui.runtime.budget import DEFAULT_MAX_RESULTS
from duckhui.store.stream import search
from duckhui.store.stream.counts import NEAR, Counter
from duckhui.store.stream.survey import Survey
from duckhui.store.workbench import Workbench

# These choose between two exact ways. No result depends on them.
LOWERED = 0.7  # a floor, of the partition's share of the threshold
FLOOR_BASKETS = 2  # a floor is at least this many times the partition's richest basket
FEWEST_PARTS = 3
MOST_LEADERS = 100_000  # for each partition
MOST_WORK = 4  # lines to count, for each line of a result and each basket
_MOST_UNLED = 0.8  # the sum of the floors, of the threshold

_BUDGET = counting.MEASURING._replace(lookups=f"{MOST_WORK} * {counting.MEASURING.lookups}::BIGINT")


def applies(request: Request) -> bool:
    """Only a threshold can be shared out, and only if nothing else compares itemsets."""
    ratios = request.min_lift or request.min_bond or request.min_all_confidence
    has_threshold = bool(request.min_utility or request.min_share)
    plain = request.kind == "all" and not request.top_k and not ratios
    return request.algorithm == "auto" and has_threshold and plain


def mine(
    bench: Workbench, sales: Sales, schema: str, survey: Survey, counter: Counter
) -> tuple[str, str] | None:
    """Tables of the scopes that could be mined this way, and of their results."""
    sales = sales.copy()
    pipeline = sales.pipeline
    pipeline.add("stream/floors", lowered=LOWERED, baskets=FLOOR_BASKETS, beyond=BEYOND_ANY_TOTAL)
    pipeline.add("stream/bounded", most_unled=_MOST_UNLED, fewest_parts=FEWEST_PARTS)
    bench.keep(pipeline, "floors", "bounded")
    if not bench.value("SELECT count(*) FROM _hui_bounded", pipeline):
        return None
    if not _find_leaders(bench, sales, schema, survey):
        return None
    pipeline.add("stream/led", near=NEAR)
    bench.keep(pipeline, "led")
    scopes = bench.table(pipeline.render("stream/worth_counting", most_work=MOST_WORK), pipeline)
    led = bench.table(f"FROM _hui_led SEMI JOIN {scopes} USING (scope)", pipeline)
    results = (
        f"SELECT scope, items, units, support FROM {counter.totals_of_hopeful(led, _BUDGET)} "
        "JOIN _hui_scopes USING (scope) WHERE units >= min_units AND support >= min_count"
    )
    return scopes, bench.table(results, pipeline)


def _find_leaders(bench: Workbench, sales: Sales, schema: str, survey: Survey) -> bool:
    """Search the partitions that are new. Returns false if they have too many leaders."""
    new = bench.table(
        "FROM _hui_floors WHERE NOT is_searched "
        "AND part IN (SELECT part FROM _hui_scope_parts JOIN _hui_bounded USING (scope))",
        sales.pipeline,
    )
    count = bench.value(f"SELECT count(*) FROM {new}")
    if not count:
        return True
    most = min(MOST_LEADERS * count, DEFAULT_MAX_RESULTS)
    sales = replace(sales, request=replace(sales.request, min_support=None, max_results=most))
    scopes = (
        "SELECT part AS scope, part::BIGINT AS first_basket, basket_count, floor AS min_units, "
        f"1::BIGINT AS min_count FROM {new}"
    )
    sales = search.with_scopes(bench, sales, scopes)
    sales = search.plan_search(bench, sales, survey, f"SELECT part FROM {new}")
    bench.keep(sales.pipeline, "searched")
    found: bool = bench.value("SELECT answer.error IS NULL FROM _hui_searched", sales.pipeline)
    # Without leaders, a floor beyond reach keeps later refreshes from trying again.
    floor = "floor" if found else BEYOND_ANY_TOTAL
    bench.run(f"INSERT INTO {schema}._floors SELECT digest, {floor} FROM {new}")
    if found:
        bench.run(
            f"INSERT INTO {schema}._leaders SELECT digest, items, units, support "
            f"FROM {search.own_results(bench, sales)} JOIN {new} ON scope = part"
        )
    return found
