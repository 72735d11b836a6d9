"""`levels`: each line also counts for its item's ancestors. Items and ancestors are *nodes*.

A node's path is the names from its highest ancestor down to its own, as in 'Food > Bakery > Scone'.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from duckhui.engine.quoting import literal
from duckhui.plan.input.naming import Naming
from duckhui.plan.steps import Part, Sql, Step, load, sql, step
from duckhui.request import Request
from duckhui.request.checks import ItemName

COLUMNS = {"item_levels", "item_paths"}
NO_PARENTS = "[]::UINTEGER[]"


def places_of(request: Request, rows: Step) -> Step:
    """A row for each item and each node that it counts for."""
    texts = ", ".join(f"{key}::VARCHAR" for key in _keys(request))
    keys = ", ".join(_keys(request))
    lineages = step("hierarchy.lineages", rows=rows, keys=keys, texts=texts)
    levels, count = literal(", ".join(request.levels)), len(_keys(request))
    in_order = step("hierarchy.in_order", lineages, levels=_level_names(request), count=count)
    return step("hierarchy.places", lineages, in_order, levels=levels, count=count)


def nodes_of(request: Request, places: Step) -> Step:
    return step("hierarchy.nodes", places, levels=_level_names(request))


def is_excluded(request: Request, naming: Naming, collations: Mapping[str, str]) -> Sql:
    """A condition on a row: `excluding` names its item or an ancestor."""
    is_item = _lenient(naming).is_any_of("excluding", request.excluding)
    is_node = names_node(request, request.excluding, collations)
    return sql("coalesce(", is_item, f" OR {is_node}, false)")


def names_node(request: Request, given: Iterable[ItemName], collations: Mapping[str, str]) -> str:
    """A condition on a row: one of these is an ancestor's name, or any of its nodes' path."""
    names, keys = _texts(given), _keys(request)
    tests = [f"{_text(key, key, collations)} IN ({names})" for key in keys[1:]]
    for depth, key in enumerate(keys if tests and ">" in names else ()):
        path = ", ".join(f"{each}::VARCHAR" for each in reversed(keys[depth:]))
        is_path = _is_path(f"concat_ws(' > ', {path})", f"IN ({names})")
        tests.append(f"{key} IS NOT NULL AND {is_path}")
    return " OR ".join(tests) or "false"


def required_numbers(
    request: Request, naming: Naming, collations: Mapping[str, str], nodes: Step
) -> Part:
    """Of the nodes that `containing` names."""
    keys, names = _keys(request), request.containing
    item = _text("item", "item", collations) if naming.item_type == "VARCHAR" else "item"
    is_item = "name = given" if naming.has_many_types else f"{item} = value"
    tests = [f"depth = 0 AND {is_item}", _is_path("path", "= given")]
    tests += [
        f"depth = {d} AND {_text('name', keys[d], collations)} = given" for d in range(1, len(keys))
    ]
    no_labels = sql("(SELECT item, NULL::VARCHAR AS label FROM ", nodes, " WHERE false)")
    named = step(
        "hierarchy.named_nodes",
        nodes=nodes,
        catalogue=naming.catalogue if request.label else no_labels,
        names=_texts(names),
        values="[]" if naming.has_many_types else _lenient(naming).values("containing", names),
        is_named=" OR ".join(tests),
    )
    return load("hierarchy.required", named)


def members_of(given: Step, nodes: Step, columns: list[str], collations: Mapping[str, str]) -> Step:
    """As `measures.members`. `columns` are those of `COLUMNS` that `given` has."""
    collation = next(
        (collations[key] for key in collations if key.startswith(("item", "level"))), ""
    )
    named = step(
        "hierarchy.named_members",
        given,
        nodes,
        name="'> ' || item_paths[place]" if "item_paths" in columns else "itemset[place]::VARCHAR",
        level="item_levels[place]" if "item_levels" in columns else "NULL",
        collate=f"COLLATE {collation}" * bool(collation),
    )
    return step("hierarchy.members", named, step("hierarchy.same_levels", named, nodes))


def _keys(request: Request) -> list[str]:
    """The column of each depth."""
    return ["item", *request.level_roles]


def _level_names(request: Request) -> str:
    return _texts(request.roles[key] for key in _keys(request))


def _texts(names: Iterable[ItemName]) -> str:
    return ", ".join(literal(name if isinstance(name, str) else name.text) for name in names)


def _text(value: str, key: str, collations: Mapping[str, str]) -> str:
    """As a text that compares as this key does in the source."""
    return f"{value}::VARCHAR" + (f" COLLATE {collations[key]}" if key in collations else "")


def _is_path(path: str, test: str) -> str:
    """'> Food' tells the node without ancestors from others of that name."""
    return f"({path} {test} OR '> ' || {path} {test})"


def _lenient(naming: Naming) -> Naming:
    """A name that no item could have is no error, since an ancestor may have it."""
    return replace(naming, has_labels=True)
