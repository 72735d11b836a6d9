"""Change detection: a stream's source as partitions, each with a digest of its lines."""

from duckhui.plan.context import PlanContext
from duckhui.plan.scopes.baskets import ascending, number_baskets
from duckhui.plan.scopes.windows import calendar_of, slotted, timed_sums
from duckhui.plan.steps import Part, Sql, Step, load, sql
from duckhui.plan.stored.digests import digest
from duckhui.store.transaction import RefreshTransaction

_DAY = 86_400_000_000  # microseconds


class CountDetection:
    """Any line may move every later basket to another partition, so all are grouped each time."""

    def __init__(self, transaction: RefreshTransaction, context: PlanContext) -> None:
        self._transaction, keep = transaction, transaction.keep
        more = f", sum({digest(context.types)}) AS fingerprint, count(*) AS line_count"
        sums = keep(timed_sums(context, more))
        self.fingerprint = _fingerprint(transaction, sums)
        self.baskets = keep(number_baskets(context, slotted(context, sums), "slot"))
        more = ", sum(fingerprint) AS fingerprint, sum(tu) AS sum_tu, max(tu) AS max_tu"
        self.parts = keep(context.step("windows.parts", self.baskets, more=more))

    def basket_lines(self, context: PlanContext, parts: Part) -> Step:
        """The lines of only the parts in this query."""
        baskets = self._transaction.keep(self.baskets.where("part IN (", parts, ")"))
        return context.step("search.basket_lines", baskets).materialized_if(False)


class TimeDetection:
    """Groups only the baskets that may have changed, since that costs five times a plain scan.

    A *block* is the lines of one stretch of time, and its stored digest shows a change. A *piece*
    is the stored sums of the baskets that begin in one block and fall in one partition.
    """

    def __init__(
        self, transaction: RefreshTransaction, context: PlanContext, decimals: int, rebuild: bool
    ) -> None:
        """`decimals` are those of the stored pieces."""
        self._transaction, self._context, keep = transaction, context, transaction.keep
        self._block_length = calendar_of(context).at_most(_DAY)
        self._is_zoned = calendar_of(context).bound_type == "TIMESTAMPTZ"
        blocks = keep(self._step("blocks", row_digest=digest(context.types)))
        self.fingerprint = _fingerprint(transaction, blocks)
        must_group_all = self._step("must_group_all", blocks, decimals=decimals)
        self._groups_all = rebuild or transaction.value(must_group_all.sql)
        # A table of the baskets that begin in the blocks of `_grouped`.
        self.baskets = transaction.table(self._grouping("false", "false"))
        self._grouped = range(0)
        self._update_pieces(blocks)
        self.parts = keep(self._step("parts", order=ascending(*context.groups, "slot")))

    def basket_lines(self, context: PlanContext, parts: Part) -> Step:
        """The lines of only the parts in this query."""
        if not self._groups_all:
            wanted = self.parts.where("part IN (", parts, ")")
            blocks = self._blocks("SELECT min(first_block), max(last_block) FROM ", wanted)
            self._group(blocks)
            context = context.with_lines_where(self._within(self._reach(blocks)))
        baskets = self._step("part_baskets", self.parts, baskets=self.baskets, wanted=parts)
        lines = context.step("search.basket_lines", baskets=self._transaction.keep(baskets))
        return lines.materialized_if(False)

    def _step(self, name: str, *inputs: Step, **slots: Part) -> Step:
        return self._context.step(f"stream_detection.{name}", *inputs, block=self._block, **slots)

    def _update_pieces(self, blocks: Step) -> None:
        run, schema, stale = self._transaction.run, self._context.schema, sql("true")
        if self._groups_all:
            run(f"INSERT INTO {self.baskets} ", self._grouping("true", "true"))
        else:
            changed = self._transaction.keep(self._step("changed_blocks", blocks))
            affected = self._affected(blocks, changed)
            self._group(affected)
            within = f"block >= {affected.start} AND block < {affected.stop}"
            stale = sql("block IN (SELECT block FROM ", changed, ") OR ", within)
        run(f"DELETE FROM {schema}._pieces WHERE ", stale)
        run(f"DELETE FROM {schema}._blocks WHERE ", stale)
        run(f"INSERT INTO {schema}._blocks FROM ", blocks, " WHERE ", stale)
        run(self._step("new_pieces", baskets=self.baskets).sql)

    def _affected(self, blocks: Step, changed: Step) -> range:
        """The blocks in which a basket that has changed may begin."""
        extent = "SELECT min(block), max(block) FROM "
        with_lines = self._blocks(extent, changed, " WHERE has_lines")
        if with_lines == self._blocks(extent, blocks):
            return with_lines
        rows = self._context.rows.where(self._within(with_lines))
        baskets = self._transaction.table("SELECT DISTINCT basket FROM ", rows)
        return self._blocks(self._step("affected_blocks", blocks, changed, baskets=baskets).sql)

    def _group(self, blocks: range) -> None:
        """Widen `baskets` to hold those that begin in these blocks too."""
        if not blocks:
            return
        done = self._grouped or range(blocks.start, blocks.start)
        for missing in filter(
            None, (range(blocks.start, done.start), range(done.stop, blocks.stop))
        ):
            query = self._grouping(self._within(self._reach(missing)), self._within(missing))
            self._transaction.run(f"INSERT INTO {self.baskets} ", query)
        self._grouped = range(min(blocks.start, done.start), max(blocks.stop, done.stop))

    def _grouping(self, which_lines: str, which_baskets: str) -> Sql:
        context = self._context.with_lines_where(which_lines)
        more = f", max(ts) AS last_line_ts, sum({digest(context.types)}) AS fingerprint"
        return slotted(context, timed_sums(context, more)).where(which_baskets).sql

    def _reach(self, blocks: range) -> range:
        """The blocks that hold the whole of every basket with a line in these."""
        first, last = blocks.start, blocks.stop - 1
        return self._blocks(
            f"SELECT least(min(block), {first}), greatest(max(last_block), {last}) "
            f"FROM {self._context.schema}._pieces WHERE block <= {last} AND last_block >= {first}"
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

    def _blocks(self, *first_and_last: Part) -> range:
        first, last = self._transaction.run(*first_and_last)[0]
        return range(0) if first is None else range(first, last + 1)


ChangeDetection = CountDetection | TimeDetection


def _fingerprint(transaction: RefreshTransaction, sums: Step) -> str:
    query = load("store.fingerprint", rows=sums, line_count="sum(line_count)", digest="fingerprint")
    return str(transaction.value(query))
