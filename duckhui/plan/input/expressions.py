"""Users' texts as SQL: a column name as typed, or else exactly one expression or query."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import OptionError
from duckhui.request import suggest

_MOST_SHOWN = 40
_UNNESTING = ("unlist", "generate_subscripts", "regexp_split_to_table")  # besides unnest


class Expression(NamedTuple):
    sql: str
    column: str | None  # its name in the source, if it is just a column
    uses: frozenset[str]  # the source's columns that it reads
    computes_on: frozenset[str]  # those that it reads in arithmetic
    compares: frozenset[str]  # those that it reads with <, > or BETWEEN
    calls: bool = False  # Has it a function or a subquery, which may give another value each time?
    unnests: bool = False  # Can it make several rows of one?


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """SQL ignores the case of a name, and people do not see the spaces around one."""
    folded = name.strip().casefold()
    matches = [column for column in columns if column.strip().casefold() == folded]
    return name if name in matches else next(iter(matches), None)


def require_column(option: str, name: str, columns: list[str]) -> str:
    if column := find_column(name, columns):
        return column
    raise OptionError(_no_such_column(option, name, columns))


def key_columns(roles: Mapping[str, Expression]) -> set[str]:
    """The columns that name things. They may become numbers only if that alters none of them."""
    return {
        name
        for role, expression in roles.items()
        if role not in ("utility", "ts")
        for name in expression.uses - expression.computes_on - expression.compares
    }


def resolve(option: str, text: str, columns: list[str]) -> Expression:
    if column := find_column(text, columns):
        return Expression(identifier(column), column, frozenset([column]), frozenset(), frozenset())
    parsed = _parse(text)
    if parsed is None and (quoted := _with_quotes(text, columns)) != text and _parse(quoted):
        raise OptionError(_needs_quotes(option, quoted))
    if parsed is None and not _looks_like_a_name(text):
        raise OptionError(f"{option} must be a column name or one SQL expression, not {text!r}.")
    if parsed is None:
        raise OptionError(_no_such_column(option, text, columns))
    if missing := [name for name in parsed.names if not find_column(name, columns)]:
        if (quoted := _with_quotes(text, columns)) != text:
            raise OptionError(_needs_quotes(option, quoted))
        # 'Sub-Catgory' is a misspelt name more likely than a subtraction.
        as_name = _looks_like_a_name(text) and len(missing) == len(parsed.names)
        raise OptionError(_no_such_column(option, text if as_name else missing[0], columns))
    if parsed.aggregates:
        raise OptionError(f"{option} ({text}) is an aggregate: give the value of one line.")

    def found(names: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, (find_column(name, columns) for name in names)))

    sql = f"({text}\n)" if "--" in text else f"({text})"
    if parsed.tuple_of:  # Named fields can be stored in a table, and unnamed ones cannot.
        sql = f"struct_pack({', '.join(map(identifier, parsed.tuple_of))})"
    uses = found(parsed.names + parsed.nested)
    operands, compared = found(parsed.operands), found(parsed.compared)
    return Expression(sql, None, uses, operands, compared, parsed.calls, parsed.unnests)


def _no_such_column(option: str, name: str, columns: list[str]) -> str:
    shown = ", ".join(columns[:_MOST_SHOWN]) + ", ..." * (len(columns) > _MOST_SHOWN)
    ending = suggest(name, columns)
    if name == option:  # It was not given.
        ending = f": name one with {option} := 'column'"
        ending += ", or count lines with utility := 1." if option == "utility" else "."
    return f"The source has no column {name!r} for {option} (it has {shown}){ending}"


def _needs_quotes(option: str, quoted: str) -> str:
    return f"In an expression, such names need double quotes: {option} := {literal(quoted)}."


def _with_quotes(text: str, columns: list[str]) -> str:
    """The text with quotes around the columns that SQL would take for several words."""
    names = sorted((each for each in columns if not re.fullmatch(r"\w*", each)), key=len)
    if not names or _looks_like_a_name(text.replace(" - ", "+")):
        return text
    pattern = rf"""("[^"]*"|'[^']*')|(?<!\w)(?:{"|".join(map(re.escape, names[::-1]))})(?!\w)"""
    return re.sub(pattern, lambda found: found[1] or identifier(found[0]), text, flags=re.I)


def _looks_like_a_name(text: str) -> bool:
    return all(character.isalnum() or character in " _-" for character in text)


class _Parsed(NamedTuple):
    names: list[str]  # must be columns of the source
    nested: list[str]  # may be: they stand in a subquery or a lambda, or before a dot
    operands: list[str]
    compared: list[str]
    aggregates: bool
    tuple_of: tuple[str, ...]
    calls: bool
    unnests: bool


@lru_cache(maxsize=256)
def _parse(text: str) -> _Parsed | None:
    # Imported here because plain column names, the common case, do without its start-up time.
    import sqlglot
    from sqlglot import exp

    if not is_one_group(f"({text}\n)"):
        return None
    try:
        tree = sqlglot.parse_one(f"SELECT {text}\n", dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        return None
    clauses = [key for key, value in tree.args.items() if value]
    if clauses != ["expressions"] or len(tree.expressions) != 1:
        return None
    (root,) = tree.expressions
    if isinstance(root, exp.Alias | exp.Star):
        return None
    operators = exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg
    arithmetic = *operators, exp.Round, exp.Abs
    comparisons = exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between
    names, nested, operands, compared = [], [], [], []
    for column in root.find_all(exp.Column):
        scope = column.find_ancestor(exp.Query, exp.Lambda, exp.Comprehension)
        if scope is not tree or column.table:
            nested += [part.name for part in column.parts]
            continue
        names.append(column.name)
        if isinstance(column.parent, arithmetic):
            operands.append(column.name)
        elif isinstance(column.parent, comparisons):
            compared.append(column.name)
    aggregates = isinstance(root, exp.Sum | exp.Avg | exp.Count)
    fields = root.expressions if isinstance(root, exp.Tuple) else []
    plain = all(isinstance(field, exp.Column) and not field.table for field in fields)
    tuple_of = tuple(dict.fromkeys(field.name for field in fields)) if plain else ()
    functions = list(root.find_all(exp.Func, exp.Unnest, exp.Query))
    calls = any(not isinstance(each, exp.Cast | exp.Round | exp.Abs) for each in functions)
    unnests = any(
        isinstance(each, exp.Explode | exp.Unnest) or each.name.lower() in _UNNESTING
        for each in functions
        if each.find_ancestor(exp.Query) is tree
    )
    return _Parsed(names, nested, operands, compared, aggregates, tuple_of, calls, unnests)


@lru_cache(maxsize=256)
def is_one_group(text: str) -> bool:
    """Does the text's first parenthesis close at its very end, with no second statement inside?"""
    import sqlglot
    from sqlglot import TokenType

    try:
        kinds = [token.token_type for token in sqlglot.tokenize(text, read="duckdb")]
    except sqlglot.errors.SqlglotError:
        return False
    depth = 0
    for position, kind in enumerate(kinds, start=1):
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        if kind == TokenType.SEMICOLON or (depth == 0) != (position == len(kinds)):
            return False
    return bool(kinds)
