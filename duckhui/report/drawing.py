"""Altair charts of records, which they number in the order given, as a table does."""

import datetime
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from duckhui.errors import Error
from duckhui.report import tables
from duckhui.report.tables import Record

try:
    import altair as alt
except ImportError:
    raise Error(
        "Charts and reports need Altair: install duckhui with its extra, as in duckhui[charts]."
    ) from None

_WIDTH, _LINE, _GAP = 520, 16, 10  # pixels
_LINE_CHARACTERS = 70
_MOST_MEMBERS = 30  # The rest share one line.
_MOST_TICKS = 7
_STRONG, _PALE = "#2a6fb0", "#c4c9cf"
_FONT = "Arial, Liberation Sans, Helvetica, sans-serif"  # of one width, so the layout holds


def _data(values: Sequence[Record]) -> Any:
    return alt.Chart(alt.InlineData(values=list(values)))


def _wrapped(text: str, characters: int) -> list[str]:
    return textwrap.wrap(text, characters, break_on_hyphens=False)  # Ids have hyphens.


def _finished(chart: Any, title: str) -> Any:
    return (
        chart.properties(title=title)
        .configure(font=_FONT)
        .configure_title(fontSize=14, anchor="start", frame="group")
        .configure_axis(labelFontSize=11, titleFontWeight="normal", gridColor="#eee")
        .configure_legend(labelFontSize=12, labelLimit=0, title=None)
        .configure_view(stroke=None)
    )


def _label(rank: int, record: Record, names: Sequence[str]) -> list[str]:
    """A text for each name. The columns before a result's own are its groups."""
    starts = ("window_start", "itemset", "antecedent")
    own = next(n for n, name in enumerate(record) if name in starts)
    groups = "".join(f"{tables.group_name(value)}: " for value in list(record.values())[:own])
    first, *rest = tables.joined(names, "\n+ ", _MOST_MEMBERS).split("\n")
    return [f"{rank}. {groups}{first}", *rest]


def _itemset_label(rank: int, record: Record) -> list[str]:
    return _label(rank, record, [name for name, _ in tables.members(record)])


class _Bars:
    """Rows as tall as their labels, which are wrapped and so are never cut or overlaid."""

    def __init__(self, parts: Mapping[str, str]) -> None:
        self._parts, self._height = parts, 0
        self._lines: list[Record] = []
        self._bars: list[Record] = []
        self._ends: list[Record] = []

    def row(self, label: Sequence[str], end: float, note: str) -> tuple[float, list[float]]:
        """The middle of the new row, and of each text's first line. `note` stands after `end`."""
        top, firsts = self._height, []
        self._height += _GAP // 2
        for text in label:
            firsts.append(self._height + _LINE / 2)
            for line in _wrapped(text, _LINE_CHARACTERS):
                self._lines.append({"text": line, "y": self._height + _LINE / 2})
                self._height += _LINE
        self._height += _GAP // 2
        middle, name = (top + self._height) / 2, " ".join(label)
        self._ends.append(
            {"name": name, "x": max(end, 0), "y": middle, "text": note, "bottom": self._height}
        )
        return middle, firsts

    def bar(self, part: str, start: float, end: float, y: float, height: float = _LINE) -> None:
        span = {"start": start, "end": end, "top": y - height / 2, "bottom": y + height / 2}
        self._bars.append({"row": self._ends[-1]["name"], "part": part, "size": end - start} | span)

    def chart(self, title: str, x: Any) -> Any:
        colours = alt.Scale(domain=list(self._parts), range=list(self._parts.values()))
        legend = alt.Legend(orient="top") if len(self._parts) > 1 else None
        bars = (
            _data(self._bars)
            .mark_bar(orient="horizontal")
            .encode(
                x=x,
                x2="end:Q",
                y=alt.Y("top:Q", scale=None),
                y2="bottom:Q",
                color=alt.Color("part:N", scale=colours, legend=legend),
                tooltip=["row:N", "part:N", "size:Q"],
            )
        )
        y, ends = alt.Y("y:Q", scale=None), _data(self._ends)
        lines = _data(self._lines).mark_text(align="right", fontSize=12)
        layers = (
            ends.mark_rule(color="#ddd").encode(y=alt.Y("bottom:Q", scale=None)),
            bars,
            lines.encode(x=alt.value(-8), y=y, text="text:N"),
            ends.mark_text(align="left", dx=5).encode(x="x:Q", y=y, text="text:N"),
        )
        return _finished(alt.layer(*layers, width=_WIDTH, height=max(self._height, _LINE)), title)


def _amounts(amount: str) -> Any:
    return alt.X("start:Q", axis=alt.Axis(title=amount, tickCount=5))


def _split(records: Sequence[Record], column: str, strong: str, pale: str) -> _Bars:
    """Each utility, with the part that is in `column` first."""
    bars = _Bars({strong: _STRONG, pale: _PALE})
    for rank, record in enumerate(records, start=1):
        utility = float(record["utility"])
        beyond = min(max(float(record[column] or 0), 0), max(utility, 0))
        y, _ = bars.row(_itemset_label(rank, record), utility, tables.cell("utility", record))
        bars.bar(strong, 0, beyond, y)
        bars.bar(pale, beyond, utility, y)
    return bars


def excess(records: Sequence[Record], amount: str) -> Any:
    bars = _split(records, "excess_utility", "beyond chance", "by chance")
    return bars.chart(f"Each bundle's {amount}, beyond chance and by chance", _amounts(amount))


def contrast(records: Sequence[Record], amount: str) -> Any:
    bars = _split(records, "contrast_utility", "beyond the rate elsewhere", "at that rate")
    return bars.chart(f"Each row's {amount}, against the other segments", _amounts(amount))


def _wholes(records: Sequence[Record], amount: str) -> Any:
    bars = _Bars({"all together": _STRONG})
    for rank, record in enumerate(records, start=1):
        utility = float(record["utility"])
        y, _ = bars.row(_itemset_label(rank, record), utility, tables.cell("utility", record))
        bars.bar("all together", 0, utility, y)
    return bars.chart(f"Each combination's {amount}", _amounts(amount))


def members(records: Sequence[Record], amount: str) -> Any:
    """Each member's part of the bar stands beside its name, if the records have those."""
    if records and "item_utilities" not in records[0]:
        return _wholes(records, amount)
    bars = _Bars({"the item on that line": _STRONG, "all together": _PALE})
    for rank, record in enumerate(records, start=1):
        label, utility = _itemset_label(rank, record), float(record["utility"])
        parts = [float(part) for _, part in tables.members(record)]
        parts[len(label) - 1 :] = [sum(parts[len(label) - 1 :])]
        _, lines = bars.row(label, max(utility, *parts), tables.cell("utility", record))
        middle, height = (lines[0] + lines[-1]) / 2, lines[-1] - lines[0] + _LINE
        bars.bar("all together", 0, utility, middle, height)
        for part, y in zip(parts, lines, strict=True):
            bars.bar("the item on that line", 0, part, y, _LINE - 4)
    return bars.chart(f"Each combination's {amount}, item by item", _amounts(amount))


def plain(records: Sequence[Record], amount: str) -> Any:
    bars = _Bars({amount: _STRONG})
    for rank, record in enumerate(records, start=1):
        utility = float(record["utility"])
        y, _ = bars.row(_itemset_label(rank, record), utility, tables.cell("utility", record))
        bars.bar(amount, 0, utility, y)
    return bars.chart(f"Each combination's {amount}", _amounts(amount))


def in_measure(record: Record, measure: str) -> Record:
    """For a chart of what the rows are ranked by, which takes the place of their utility."""
    kinds = "", "previous_", "excess_"
    if measure == "support":
        return record | {f"{kind}utility": record.get(f"{kind}support") for kind in kinds}
    if measure == "average":
        names = (name for kind in kinds if record.get(name := f"{kind}utility"))
        return record | {name: record[name] / len(record["itemset"]) for name in names}
    return record


def confidence(records: Sequence[Record], amount: str) -> Any:
    bars = _Bars({"confidence": _STRONG})
    for rank, record in enumerate(records, start=1):
        label = _label(rank, record, tables.names(record, "antecedent"))
        label.append(f"→ {tables.cell('consequent', record)}")
        note = f"{record['confidence']:.0%}, lift {tables.cell('lift', record)}"
        y, _ = bars.row(label, record["confidence"], note)
        bars.bar("confidence", 0, record["confidence"], y)
    axis = alt.Axis(format="%", title="confidence", tickCount=5)
    x = alt.X("start:Q", axis=axis, scale=alt.Scale(domain=[0, 1]))
    return bars.chart(f"How often each rule holds, in order of {amount}", x)


def suggestions(records: Sequence[Record], amount: str) -> Any:
    """A record is a rule, after its cart."""
    bars = _Bars({"expected gain": _STRONG})
    for rank, record in enumerate(records, start=1):
        cart = {"cart": f"cart {tables.cell('basket', record)}", "antecedent": None}
        label = _label(rank, cart, tables.names(record, "antecedent"))
        label.append(f"→ {tables.cell('consequent', record)}")
        y, _ = bars.row(label, record["expected_utility"], tables.cell("expected_utility", record))
        bars.bar("expected gain", 0, record["expected_utility"], y)
    return bars.chart("The expected gain from the first suggestions", _amounts(amount))


def changes(records: Sequence[Record], amount: str) -> Any:
    bars = _Bars({"the window before": _PALE, "this window": _STRONG})
    for rank, record in enumerate(records, start=1):
        now, before = float(record["utility"]), float(record["previous_utility"] or 0)
        note = record["status"] + (f", {now / before - 1:+.0%}" if before > 0 <= now else "")
        y, _ = bars.row(_itemset_label(rank, record), max(now, before), note)
        bars.bar("the window before", 0, before, y - 5, 10)
        bars.bar("this window", 0, now, y + 5, 10)
    return bars.chart(f"The {amount} in this window and the one before", _amounts(amount))


def _position(start: Any) -> Any:
    """Without a zone, the chart shows the time as written, wherever it is opened."""
    return f"{start:%Y-%m-%dT%H:%M:%S}" if isinstance(start, datetime.date) else start


def _starts(starts: list[Any]) -> Any:
    ticks = [_position(start) for start in starts[:: len(starts) // _MOST_TICKS + 1]]
    if not any(isinstance(start, datetime.date) for start in starts):
        return alt.X("start:Q", title="first basket of window", axis=alt.Axis(values=ticks))
    clock = " %H:%M" * any(not _position(start).endswith("00:00:00") for start in starts)
    axis = alt.Axis(values=ticks, format=f"%-d %b %Y{clock}")
    return alt.X("start:T", title="start of window", axis=axis, scale=alt.Scale(padding=15))


def history(
    lines: Sequence[Sequence[Record]], windows: Mapping[Any, bool], amount: str, title: str
) -> Any:
    """A line is the records of one itemset. `windows` says of each start whether it is complete."""
    values, labels = [], []
    for rank, line in enumerate(lines, start=1):
        labels.append(" ".join(_itemset_label(rank, line[0])))
        utilities = {record["window_start"]: float(record["utility"]) for record in line}
        values += [
            {
                "start": _position(start),
                "items": labels[-1],
                "utility": utilities.get(start),
                "window": "complete window" if is_complete else "partial window",
            }
            for start, is_complete in windows.items()
        ]
    # A legend does not wrap its labels, so the key is a chart of its own.
    key: list[Record] = []
    for label in labels:
        for place, text in enumerate(_wrapped(label, 2 * _LINE_CHARACTERS)):
            key.append({"items": label, "text": text, "y": len(key) * _LINE, "is_first": not place})
    colour = alt.Color("items:N", scale=alt.Scale(domain=labels), legend=None)
    plot = _data(values).encode(
        x=_starts(list(windows)),
        y=alt.Y("utility:Q", title=amount),
        color=colour,
        tooltip=["items:N", "utility:Q", "window:N"],
    )
    shapes = alt.Scale(domain=["complete window", "partial window"], range=["circle", "cross"])
    legend = None if all(windows.values()) else alt.Legend(orient="top")
    points = plot.mark_point(filled=True, opacity=1).encode(
        shape=alt.Shape("window:N", scale=shapes, legend=legend),
        size=alt.condition("datum.window == 'partial window'", alt.value(140), alt.value(30)),
    )
    entries = _data(key).encode(y=alt.Y("y:Q", scale=None))
    swatches = entries.transform_filter("datum.is_first").mark_square(size=120, opacity=1)
    texts = entries.mark_text(align="left", fontSize=12).encode(x=alt.value(16), text="text:N")
    chart = alt.vconcat(
        alt.layer(plot.mark_line(), points, width=800, height=300),
        alt.layer(swatches.encode(x=alt.value(5), color=colour), texts, height=len(key) * _LINE),
    )
    return _finished(chart, title)
