"""Refreshing a stream: find the windows whose lines have changed, and mine only those."""

from duckhui.errors import StoreError
from duckhui.plan import digests, source
from duckhui.plan.catalog import Stored, has_foreign_tables
from duckhui.plan.changes import add_moves
from duckhui.plan.mine import within_max_results
from duckhui.plan.windows import check_ts
from duckhui.request import Request
from duckhui.store import migration
from duckhui.store.objects import drop_objects, record_source
from duckhui.store.stream import leaders, search, spellings, thui
from duckhui.store.stream.counts import Counter
from duckhui.store.stream.history import History
from duckhui.store.stream.layout import create_layout
from duckhui.store.stream.survey import CountSurvey, Survey, TimeSurvey
from duckhui.store.workbench import Report, Workbench

_PARTITION_STATE = ("_counts", "_floors", "_leaders", "_pair_twus", "_paired")


def refresh(bench: Workbench, stored: Stored, request: Request) -> Report:
    if stored.format_version == 1:
        stored = migration.with_room(bench, stored)
    return _Refresh(bench, stored, request).run()


class _Refresh:
    def __init__(self, bench: Workbench, stored: Stored, request: Request) -> None:
        self._bench, self._stored, self._request, self._schema = (
            bench,
            stored,
            request,
            stored.schema,
        )
        # Windows that stay as stored must still fit the scale, so it does not shrink under them.
        self._sales = bench.read_source(stored, stored.decimals if request.since else 0)
        self._pipeline = self._sales.pipeline
        self._pipeline.shared_slots["schema"] = stored.schema
        check_ts(self._sales)

    def run(self) -> Report:
        self._prepare_tables()
        history = History(self._bench, self._stored, self._sales, self._request.since)
        survey = self._survey(history)
        if not self._request.rebuild:
            history.refuse_if_purged()
        history.record()
        mined, removed = self._replace_windows(history.first_slot)
        with history.keeping_previous_utilities():
            itemsets = self._update(survey) if mined or removed else 0
        self._name_itemsets()
        action = "refreshed" if mined or removed else "unchanged"
        return Report(self._stored.name, "stream", action, mined, removed, itemsets)

    def _run(self, statement: str) -> None:
        self._bench.run(statement, self._pipeline)

    def _prepare_tables(self) -> None:
        stored, sales = self._stored, self._sales
        if stored.column_types == sales.types:
            return
        if stored.column_types and (not self._request.rebuild or self._request.since):
            role = next(
                role for role in sales.types if sales.types[role] != stored.column_types[role]
            )
            raise StoreError(
                f"The stream's {role} was {stored.column_types[role]} and is now {sales.types[role]}: "
                "change it back, or mine every window anew with rebuild := true and no since."
            )
        drop_objects(self._bench, stored)
        create_layout(self._bench, stored, sales)

    def _survey(self, history: History) -> Survey:
        """Scan the whole source once, for a digest of each partition and each window."""
        bench, sales, pipeline = self._bench, self._sales, self._pipeline
        if sales.request.timeout:
            bench.keep(pipeline, "started")
        text = sales.request.source
        if (
            source.is_file(text)
            or source.is_query(text)
            or has_foreign_tables(bench.binder.ask)
            or sales.collations
        ):
            bench.keep(pipeline, "rows")  # A transaction holds tables still, but not files.
        bench.keep(pipeline, "scale")
        spellings.follow_source(bench, sales, self._schema)
        if self._stored.format_version == 1:
            migration.convert_signatures(bench, sales, history.first_slot)
            for table in (*_PARTITION_STATE, "_blocks", "_pieces"):
                self._run(f"DELETE FROM {self._schema}.{table}")
        survey: Survey
        if isinstance(sales.request.slide, int):
            survey = CountSurvey(bench, sales)
        else:
            survey = TimeSurvey(bench, sales, self._stored, self._request.rebuild)
        bench.confirm_rows(self._stored, survey.fingerprint)
        record_source(bench, self._stored, sales, survey.fingerprint)
        survey.add_parts()
        history.add_scopes()
        pipeline.add("scopes/scope_parts")
        digest = digests.part_digest("fingerprint")
        if sales.request.containing and sales.request.label:
            # Lines anywhere can move a label to another item, and so change every result.
            item = digests.digest({"item": sales.types["item"]})
            named = sales.naming.items("containing", sales.request.containing)
            required = bench.value(f"SELECT bit_xor({item}) FROM ({named})", pipeline)
            digest = f"hash({digest}, {required}::UBIGINT)"
        pipeline.add("stream/digests", digest=digest)
        pipeline.add(
            "stream/today",
            signature=digests.window_signature("digest"),
            total=sales.units.decode("total"),
        )
        bench.keep(pipeline, "windows", "scopes", "scope_parts", "today")
        return survey

    def _replace_windows(self, first_slot: int) -> tuple[int, int]:
        """Returns the numbers of windows to mine and of windows that are gone."""
        sales, pipeline, schema = self._sales, self._pipeline, self._schema
        pipeline.add(
            "stream/touched",
            either_groups="".join(
                f"coalesce(today.{key}, stored.{key}) AS {key}, " for key in sales.groups
            ),
            today_is_stored=sales.same_group("today", "stored"),
            first_slot=first_slot,
            rebuild=str(self._request.rebuild).lower(),
        )
        self._bench.keep(pipeline, "touched")
        current = f"window_slot >= {first_slot}"
        self._run(f"DELETE FROM {schema}._frames WHERE {current}")
        self._run(
            f"INSERT INTO {schema}._frames BY NAME "
            f"SELECT * EXCLUDE (first_window) FROM _hui_windows WHERE {current}"
        )
        self._delete("_extents", "_hui_touched")
        self._run(
            f"INSERT INTO {schema}._extents "
            f"SELECT {sales.groups_of('today')}window_slot, basket_count, total_utility, signature "
            "FROM _hui_today AS today SEMI JOIN _hui_touched USING (scope)"
        )
        counts = "SELECT count(scope), count(*) - count(scope) FROM _hui_touched"
        mined, removed = self._bench.run(counts, pipeline)[0]
        return mined, removed

    def _delete(self, table: str, windows: str) -> None:
        self._run(
            f"DELETE FROM {self._schema}.{table} AS stored USING {windows} AS old "
            f"WHERE stored.window_slot = old.window_slot {self._sales.same_group('stored', 'old')}"
        )

    def _update(self, survey: Survey) -> int:
        """Store the results and changes of the touched windows. Returns the number of results."""
        bench, sales = self._bench, self._sales
        if self._request.rebuild:
            self._forget_partitions("true")
        counter = Counter(bench, sales, self._schema, survey)
        mined = self._mine(survey, counter)
        bench.value(f"SELECT {within_max_results(sales, mined)}")
        self._pipeline.add_query("mined", f"FROM {mined}")
        self._run(self._pipeline.render("stream/new_itemsets"))
        self._delete("_results", "_hui_touched")
        counted = counter.count(mined)
        decode = sales.units.decode
        insert = counted.render(
            "stream/new_results", utility=decode("units"), member_utility=decode("sum(units)")
        )
        itemsets: int = bench.value(insert, counted)
        self._replace_changes(counter)
        each_group = f"PARTITION BY {', '.join(sales.groups)}" if sales.groups else ""
        newest = self._pipeline.render("stream/newest_digests", each_group=each_group)
        self._forget_partitions(f"digest NOT IN (FROM {bench.table(newest, self._pipeline)})")
        return itemsets

    def _mine(self, survey: Survey, counter: Counter) -> str:
        """A relation of the touched windows' results."""
        bench, request = self._bench, self._sales.request
        touched = "FROM _hui_today SEMI JOIN _hui_touched USING (scope)"
        sales = search.with_scopes(bench, self._sales, touched)
        if request.algorithm == "thui":
            return thui.mine(bench, sales, self._schema, survey, counter)
        if not leaders.applies(request) or not (
            led := leaders.mine(bench, sales, self._schema, survey, counter)
        ):
            return search.mine_afresh(bench, sales, survey)
        scopes, results = led
        rest = f"FROM _hui_scopes ANTI JOIN {scopes} USING (scope)"
        sales = search.with_scopes(bench, sales, rest)
        if bench.value("SELECT count(*) FROM _hui_scopes", sales.pipeline):
            bench.run(f"INSERT INTO {results} FROM {search.mine_afresh(bench, sales, survey)}")
        return results

    def _forget_partitions(self, which: str) -> None:
        for table in _PARTITION_STATE:
            self._run(f"DELETE FROM {self._schema}.{table} WHERE {which}")

    def _replace_changes(self, counter: Counter) -> None:
        sales, pipeline, units = self._sales, self._pipeline, self._sales.units
        pipeline.add("stream/moved")
        pipeline.add(
            "stream/standing",
            result_groups=sales.groups_of("result"),
            result_is_near=sales.same_group("result", "near"),
            units=units.encode(),
        )
        pipeline.add(
            "stream/intact",
            stored_groups=sales.groups_of("stored"),
            today_is_stored=sales.same_group("today", "stored"),
            units=units.encode(),
        )
        add_moves(sales, sales.same_group("move", "frame"))
        self._bench.keep(pipeline, "moves")
        unknowns = self._bench.table(pipeline.render("windows/unknowns"), pipeline)
        pipeline.add_query("recounted", f"FROM {counter.totals(unknowns)}")
        pipeline.add("windows/changes")
        self._delete("_changes", "_hui_moved")
        self._run(
            pipeline.render(
                "stream/new_changes",
                utility=units.decode("units"),
                previous_utility=units.decode("previous_units"),
            )
        )

    def _name_itemsets(self) -> None:
        which = "name IS NULL"
        if self._sales.request.label:
            self._pipeline.add("search/labels")
            self._run(self._pipeline.render("stream/relabel"))
            which = "true"
        renamed = self._bench.table(self._pipeline.render("stream/renamed", which=which))
        self._bench.replace_rows(f"{self._schema}._itemsets", "itemset_id", renamed)
