"""Searching a stream's windows or partitions, for itemsets under the stream's own item numbers."""

from typing import NamedTuple

from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items, numbered_by, promising_items
from duckhui.plan.mine import find
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.steps import Part, Step, sql
from duckhui.store.stream.detection import ChangeDetection
from duckhui.store.transaction import RefreshTransaction


class Snapshot(NamedTuple):
    """The source as one refresh sees it, and the scopes to mine in it."""

    transaction: RefreshTransaction
    context: PlanContext
    detection: ChangeDetection
    scopes: Scopes
    digests: Step

    def of_scopes(self, scopes: Step) -> "Snapshot":
        kept = self.transaction.keep(Step("scopes", sql("FROM ", scopes)))
        return self._replace(scopes=self.scopes._replace(scopes=kept))

    def step(self, name: str, *inputs: Step, **slots: Part) -> Step:
        """Of sql/stream_mining.sql."""
        known = *self.scopes, self.digests
        return self.context.step(f"stream_mining.{name}", *known, *inputs, **slots)

    def lines_of(self, with_parts: Part) -> Step:
        """The basket lines of the parts in a relation's column `part`."""
        return self.detection.basket_lines(self.context, sql("SELECT part FROM ", with_parts))


def mine_afresh(snapshot: Snapshot) -> str:
    """The plan of hui_windows, on the lines of the scopes alone. Names a table of the results."""
    items = items_to_search(snapshot, snapshot.step("scope_digests"))
    return own_results(snapshot, items, find(snapshot.context, snapshot.scopes, items))


def items_to_search(snapshot: Snapshot, with_parts: Step) -> Items:
    context, keep = snapshot.context, snapshot.transaction.keep
    lines = keep(snapshot.lines_of(with_parts))
    items = keep(promising_items(context, lines, snapshot.scopes.scopes))
    return numbered_by(context, items, lines)


def own_results(snapshot: Snapshot, items: Items, found: Step) -> str:
    transaction, found = snapshot.transaction, snapshot.transaction.keep(found)
    used = items.items.where("item_id IN (SELECT unnest(items) FROM ", found, ")")
    transaction.run(snapshot.step("new_items", relation=used).sql)
    return transaction.table(snapshot.step("renumbered", items.items, found).sql)
