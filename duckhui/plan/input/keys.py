"""Keys (baskets, items and groups) in a form that every later step compares alike.

DuckDB honours a collation in some operators and versions only, and stored tables lose it. So the
first step replaces each collated key by one of its equal spellings.
"""

from collections.abc import Iterator

from duckhui.plan.binder import Binder, Columns, field_types, is_struct

# A type's name omits its collation, but a constant that is cast to the type takes it on.
# The collation of a language equates what nfc does.
_EQUATES = {"nocase": ("a", "A"), "noaccent": ("a", "\u00e1"), "nfc": ("\u00e1", "a\u0301")}


def collation_of(text: str) -> str:
    """A constant expression, such as 'nocase.noaccent', for what the type of a text equates."""
    names = (
        f"if(cast_to_type('{one}', {text}) = '{other}', '{name}', NULL)"
        for name, (one, other) in _EQUATES.items()
    )
    return f"concat_ws('.', {', '.join(names)})"


def find_collations(binder: Binder, query: str, keys: Columns) -> dict[str, str]:
    """The collation of each of these columns of a query that has one."""
    texts = {
        role: [part for part, is_text in _parts(f"_hui_row.{role}", type_) if is_text]
        for role, type_ in keys.items()
    }
    asked = [(role, collation_of(text)) for role, own in texts.items() for text in own]
    if not asked:
        return {}
    answers = binder.describe(query, f"concat_ws(',', {', '.join(each for _, each in asked)})")
    return {role: name for (role, _), name in zip(asked, answers.split(","), strict=True) if name}


def one_spelling(key: str, type_: str, has_default_collation: bool) -> str:
    """The first in bytes of the source's keys that are equal to this one."""
    equal = ", ".join(part for part, _ in _parts(key, type_))
    first = f"arg_min({key}, encode({key}::VARCHAR)) OVER (PARTITION BY {equal})"
    # Without its collation, it sorts as it does in a stored table.
    return f"decode(encode({first}))" if type_ == "VARCHAR" and not has_default_collation else first


def null_if_any_field_is(key: str, type_: str) -> str:
    if not is_struct(type_):
        return key
    places = range(1, len(field_types(type_)) + 1)
    present = " AND ".join(f"struct_extract_at({key}, {place}) IS NOT NULL" for place in places)
    return f"CASE WHEN {present} THEN {key} END"


def _parts(key: str, type_: str) -> Iterator[tuple[str, bool]]:
    """Flat values that are all equal where two keys are, and whether each is a text."""
    if is_struct(type_):
        for place, field_type in enumerate(field_types(type_), start=1):
            yield from _parts(f"struct_extract_at({key}, {place})", field_type)
    elif type_.startswith("VARCHAR["):
        yield f"cast_to_type({key}::VARCHAR, {key}{'[1]' * type_.count('[')})", True
    else:
        yield key, type_ == "VARCHAR"
