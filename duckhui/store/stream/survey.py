"""Finding out what a stream's source holds today: its partitions, each with a digest of its lines."""

from duckhui.plan.catalog import Stored
from duckhui.plan.digests import row_digest
from duckhui.plan.items import add_keyed
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import basket_order
from duckhui.plan.windows import add_count_parts, add_dated, calendar_of, slotted
from duckhui.store.workbench import Workbench

_DAY = 86_400_000_000  # microseconds


class CountSurvey:
    """Any line may move every later basket to another partition, so all are grouped each time."""

    def __init__(self, bench: Workbench, sales: Sales) -> None:
        self._bench, self._sales = bench, sales
        add_dated(sales, f", sum({row_digest(sales)}) AS fingerprint, count(*) AS line_count")
        bench.keep(sales.pipeline, "basket_sums")
        self.fingerprint = _fingerprint(bench, sales, "_hui_basket_sums")

    def add_parts(self) -> None:
        sums = ", sum(fingerprint) AS fingerprint, sum(worth) AS worth, max(worth) AS richest"
        add_count_parts(self._sales, sums)
        self._bench.keep(self._sales.pipeline, "baskets", "parts")

    def restricted(self, sales: Sales, parts: str) -> Sales:
        """A copy of the plan whose _hui_keyed has only the lines of the parts in this query."""
        sales = sales.copy()
        baskets = self._bench.table(f"FROM _hui_baskets WHERE part IN ({parts})", sales.pipeline)
        add_keyed(sales, baskets, stored=False)
        return sales


class TimeSurvey:
    """Groups only the baskets that may have changed, since that costs five times a plain scan.

    A *block* is the lines of one stretch of time, and its stored digest shows a change. A *piece*
    is the stored sums of the baskets that begin in one block and fall in one partition.
    """

    def __init__(self, bench: Workbench, sales: Sales, stored: Stored, rebuild: bool) -> None:
        self._bench, self._sales, self._schema = bench, sales, stored.schema
        self._block_length = calendar_of(sales).at_most(_DAY)
        self._is_zoned = calendar_of(sales).bound_type == "TIMESTAMPTZ"
        sales.pipeline.add("stream/blocks", block=self._block("ts"), row_hash=row_digest(sales))
        bench.keep(sales.pipeline, "blocks")
        self.fingerprint = _fingerprint(bench, sales, "_hui_blocks")
        # A line without a time may belong to a basket of any block.
        unclear = (
            f"SELECT count(*) > count(block) OR (SELECT decimals FROM _hui_scale) <> {stored.decimals} "
            f"FROM (FROM _hui_blocks UNION ALL FROM {self._schema}._blocks)"
        )
        self._groups_all = rebuild or bench.value(unclear, sales.pipeline)
        # A table of the baskets that begin in the blocks of `_grouped`.
        self._baskets = bench.table(self._grouping("false", "false"))
        self._grouped = range(0)

    def add_parts(self) -> None:
        self._update_pieces()
        pipeline = self._sales.pipeline
        pipeline.add("stream/known_parts", name="parts", order=basket_order(self._sales, "slot"))
        self._bench.keep(pipeline, "parts")

    def restricted(self, sales: Sales, parts: str) -> Sales:
        """A copy of the plan whose _hui_keyed has only the lines of the parts in this query."""
        sales = sales.copy()
        extent = f"SELECT min(first_block), max(last_block) FROM _hui_parts WHERE part IN ({parts})"
        if not self._groups_all:
            blocks = self._blocks(sales.pipeline.finish_with(extent))
            self._group(blocks)
            sales.narrow(self._within(self._reach(blocks)))
        query = sales.pipeline.render(
            "stream/part_baskets",
            baskets=self._baskets,
            basket_groups=sales.groups_of("basket"),
            same_group=sales.same_group("basket", "home"),
            parts=parts,
        )
        add_keyed(sales, self._bench.table(query, sales.pipeline), stored=False)
        return sales

    def _update_pieces(self) -> None:
        bench, pipeline, schema = self._bench, self._sales.pipeline, self._schema
        if self._groups_all:
            bench.run(f"INSERT INTO {self._baskets} {self._grouping('true', 'true')}")
            stale = "true"
        else:
            pipeline.add("stream/changed_blocks")
            bench.keep(pipeline, "changed_blocks")
            blocks = self._unsettled()
            self._group(blocks)
            stale = "block IN (SELECT block FROM _hui_changed_blocks) "
            stale += f"OR block >= {blocks.start} AND block < {blocks.stop}"
        bench.run(f"DELETE FROM {schema}._pieces WHERE {stale}", pipeline)
        bench.run(f"DELETE FROM {schema}._blocks WHERE {stale}", pipeline)
        bench.run(f"INSERT INTO {schema}._blocks FROM _hui_blocks WHERE {stale}", pipeline)
        ends = {"block": self._block("ts"), "last_block": self._block("last_line_ts")}
        bench.run(pipeline.render("stream/new_pieces", baskets=self._baskets, **ends))

    def _unsettled(self) -> range:
        """The blocks in which a basket that has changed may begin."""
        pipeline = self._sales.pipeline
        extent = "SELECT min(block), max(block) FROM"
        changed = self._blocks(pipeline.finish_with(f"{extent} _hui_changed_blocks WHERE is_today"))
        if changed == self._blocks(pipeline.finish_with(f"{extent} _hui_blocks")):
            return changed
        baskets = f"SELECT DISTINCT basket FROM _hui_rows WHERE {self._within(changed)}"
        table = self._bench.table(baskets, pipeline)
        return self._blocks(
            pipeline.finish("stream/unsettled", block=self._block("ts"), baskets=table)
        )

    def _group(self, blocks: range) -> None:
        """Widen `_baskets` to hold those that begin in these blocks too."""
        if not blocks:
            return
        done = self._grouped or range(blocks.start, blocks.start)
        for missing in filter(
            None, (range(blocks.start, done.start), range(done.stop, blocks.stop))
        ):
            query = self._grouping(self._within(self._reach(missing)), self._within(missing))
            self._bench.run(f"INSERT INTO {self._baskets} {query}")
        self._grouped = range(min(blocks.start, done.start), max(blocks.stop, done.stop))

    def _grouping(self, which_lines: str, which_baskets: str) -> str:
        sales = self._sales.copy()
        sales.narrow(which_lines)
        add_dated(sales, f", max(ts) AS last_line_ts, sum({row_digest(sales)}) AS fingerprint")
        return sales.pipeline.finish_with(f"FROM {slotted(sales)} WHERE {which_baskets}")

    def _reach(self, blocks: range) -> range:
        """The blocks that hold the whole of every basket with a line in these."""
        first, last = blocks.start, blocks.stop - 1
        return self._blocks(
            f"SELECT least(min(block), {first}), greatest(max(last_block), {last}) "
            f"FROM {self._schema}._pieces WHERE block <= {last} AND last_block >= {first}"
        )

    def _block(self, ts: str) -> str:
        """Not by the calendar, which in a time zone is too slow for every line."""
        return f"CASE WHEN isfinite({ts}) THEN epoch_us({ts}) // {self._block_length} END"

    def _within(self, blocks: range) -> str:
        # The loose bounds on the bare column let DuckDB skip most of a table or a Parquet file.
        low = (blocks.start - 1) * self._block_length - _DAY
        high = blocks.stop * self._block_length + _DAY
        make = f"make_{'timestamptz' if self._is_zoned else 'timestamp'}"
        return (
            f"ts BETWEEN {make}({low}) AND {make}({high}) "
            f"AND {self._block('ts')} BETWEEN {blocks.start} AND {blocks.stop - 1}"
        )

    def _blocks(self, first_and_last: str) -> range:
        first, last = self._bench.run(first_and_last)[0]
        return range(0) if first is None else range(first, last + 1)


Survey = CountSurvey | TimeSurvey


def _fingerprint(bench: Workbench, sales: Sales, sums: str) -> str:
    """As sql/store/fingerprint.sql, from sums over the same lines."""
    query = "SELECT concat(coalesce(sum(line_count), 0), ':', coalesce(sum(fingerprint), 0))"
    return str(bench.value(f"{query} FROM {sums}", sales.pipeline))
