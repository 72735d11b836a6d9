"""The items that an option such as `containing` names. A name matches only what is equal to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation, localcontext

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError, coded
from duckhui.plan.binder import decimal_scale, is_integer, is_nested, is_number, is_time
from duckhui.plan.steps import Sql, Step, load, sql
from duckhui.request.checks import ItemName, NestedItem

_FINEST = ("TIMESTAMP_NS", "TIMESTAMP")


@dataclass(frozen=True)
class Naming:
    item_type: str
    collation: str  # of the items, or empty
    has_labels: bool
    catalogue: Step  # (item, label)

    @property
    def needs_catalogue(self) -> bool:
        """Does it take a look at the catalogue to know what a name stands for?"""
        return self.has_labels or bool(self.collation) or self.has_many_types

    @property
    def has_many_types(self) -> bool:
        return self.item_type.startswith(("UNION(", "VARIANT"))

    def items(self, option: str, names: Iterable[ItemName]) -> Sql:
        """A query for the column `item`, with a NULL or an unknown item for a name of none."""
        texts = [self._text(option, name) for name in names]
        if not self.needs_catalogue:
            return sql(f"SELECT unnest({self.values(option, texts)}) AS item")
        item, value = "item", "value"
        if self.has_many_types:
            item, value = "item::VARCHAR", "name"
        elif self.collation and self.item_type == "VARCHAR":
            item = f"item COLLATE {self.collation}"
        return load(
            "input.named_items",
            self.catalogue,
            names=f"[{', '.join(map(literal, texts))}]",
            values="[]" if self.has_many_types else self.values(option, texts),
            is_item=f"{item} = {value}",
            # All the items with a label can be left out, but only one can be required.
            is_ambiguous="matches > 1" + " AND NOT is_label" * (option == "excluding"),
            message=literal(coded(OptionError, f"{option} has ")),
        )

    def is_any_of(self, option: str, names: Iterable[ItemName]) -> Sql:
        """A condition on `item`."""
        return sql("coalesce(item IN (", self.items(option, names), "), false)")

    def values(self, option: str, names: Iterable[ItemName]) -> str:
        """A list of the item type. A value that the type cannot hold exactly is NULL."""
        values = (self._value(option, self._text(option, name)) for name in names)
        return f"[{', '.join(values)}]"

    def _text(self, option: str, name: ItemName) -> str:
        if not isinstance(name, NestedItem):
            return name
        if not is_nested(self.item_type) and not self.has_many_types:
            raise OptionError(
                f"{option} must be one flat list of items, such as ['a', 'b'], but it holds "
                f"{name.text}, and the items are {self.item_type}."
            )
        return name.text

    def _value(self, option: str, text: str) -> str:
        type_ = self.item_type
        scale = 0 if is_integer(type_) else decimal_scale(type_)
        if scale is not None:
            number = _exactly(text, scale)
            if number is None and is_integer(type_) and not self.has_labels:
                raise OptionError(f"{option} has {text!r}, but the items are whole numbers.")
            return f"TRY_CAST({'NULL' if number is None else literal(number)} AS {type_})"
        value = f"TRY_CAST({literal(text)} AS {type_})"
        if type_ == "FLOAT":
            is_exact = f"{value}::VARCHAR::DOUBLE = TRY_CAST({literal(text)} AS DOUBLE)"
            return f"if({is_exact}, {value}, NULL)"
        if type_ in ("DATE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP"):
            # Nanoseconds reach only from 1678 to 2262.
            same = (f"{value}::{each} = TRY_CAST({literal(text)} AS {each})" for each in _FINEST)
            return f"if(coalesce({', '.join(f'try({each})' for each in same)}), {value}, NULL)"
        return value


def _exactly(text: str, scale: int) -> str | None:
    """The number with this many decimals, unless that would round it."""
    try:
        with localcontext(prec=80):
            number = Decimal(text)
            rounded = number.quantize(Decimal(1).scaleb(-scale))
    except InvalidOperation:
        return None
    return f"{rounded:f}" if rounded == number else None


def member_is_item(member_type: str, naming: Naming) -> str:
    """A condition on `member`, from a relation of the user's, and `item`."""
    types = (member_type, naming.item_type)
    if all(is_integer(each) or decimal_scale(each) is not None for each in types):
        return "member = item"
    if all(is_number(each) for each in types):  # A float is the decimal that it prints as.
        return "member::VARCHAR::DOUBLE = item::VARCHAR::DOUBLE"
    if naming.collation and naming.item_type == "VARCHAR":
        return f"member::VARCHAR COLLATE {naming.collation} = item COLLATE {naming.collation}"
    if member_type == naming.item_type or all(map(is_time, types)):
        return "member = item"
    return "member::VARCHAR = item::VARCHAR"
