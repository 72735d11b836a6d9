"""Labels that tell items apart, and notes on the items that have several."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from duckhui.report.tables import NAMED_BY, Record, joined, listed, visible

Aliases = Mapping[str, list[str]]  # From an id as text to its names, the commonest first.

_MOST_ALIASES = 3


def _labelled(records: Sequence[Record]) -> Iterator[tuple[Record, str, list[tuple[str, str]]]]:
    """Each cell of labels: its record, its column, and each id with its label."""
    for record in records:
        for column, labels in NAMED_BY.items():
            if labels in record:
                ids = map(str, listed(record, column))
                yield record, labels, list(zip(ids, listed(record, labels), strict=True))


def tell_apart(records: Sequence[Record], with_ids: bool = False) -> None:
    """Add the id to each label that two items share or, `with_ids`, to all."""
    cells, owners = list(_labelled(records)), defaultdict(set)
    for _, _, pairs in cells:
        for id_, label in pairs:
            owners[" ".join(label.split())].add(id_)  # Nobody sees a difference in spaces.
    for record, column, pairs in cells:
        texts: Any = [
            f"{label} [{id_}]"
            if label != id_ and (with_ids or len(owners[" ".join(label.split())]) > 1)
            else label
            for id_, label in pairs
        ]
        record[column] = texts if isinstance(record[column], list) else texts[0]


def alias_notes(records: Sequence[Record], aliases: Aliases) -> list[str]:
    """A sentence for each item of these records that has several names."""
    ids = dict.fromkeys(id_ for _, _, pairs in _labelled(records) for id_, _ in pairs)
    notes = []
    for id_ in filter(aliases.__contains__, ids):
        shown, *others = (f'"{name}"' for name in aliases[id_])
        also = joined(others, ", ", _MOST_ALIASES)
        notes.append(visible(f"Item {id_} has {len(others) + 1} names: {shown} (shown), {also}."))
    return notes
