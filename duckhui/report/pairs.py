"""Rules as a report shows them: the two of a pair as one row, and a suggestion as its rule."""

from collections.abc import Sequence

from duckhui.report.tables import Record


def fold_pairs(rules: Sequence[Record]) -> list[Record]:
    """Each pair keeps its surer direction, with the other's confidence as `reverse_confidence`."""
    same: dict[object, list[Record]] = {}
    for place, rule in enumerate(rules):
        groups = repr(list(rule.values())[: list(rule).index("antecedent")])
        items = frozenset(map(repr, [*rule["antecedent"], rule["consequent"]]))
        same.setdefault((groups, items) if len(items) == 2 else place, []).append(rule)
    if len(same) == len(rules):
        return list(rules)
    folded = []
    for both in same.values():
        surer, *other = sorted(both, key=lambda rule: -rule["confidence"])
        cells = list(surer.items())
        reverse = "reverse_confidence", other[0]["confidence"] if other else None
        cells.insert(list(surer).index("confidence") + 1, reverse)
        folded.append(dict(cells))
    return folded


def as_rules(suggestions: Sequence[Record]) -> list[Record]:
    """Each suggested item as the consequent, after the antecedent that speaks for it."""
    renamed = {"item": "consequent", "item_label": "consequent_label"}
    return [
        {"basket": record["basket"], "rank": record["rank"], "antecedent": record["antecedent"]}
        | {renamed.get(name, name): value for name, value in record.items()}
        for record in suggestions
    ]
