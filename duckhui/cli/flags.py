"""Flags, made from the options in `request/options.py` and `files/options.py`."""

import inspect
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from duckhui.files.options import HELP
from duckhui.request import OPTIONS, checks

Command = TypeVar("Command", bound=Callable[..., None])

_NUMBERS = (checks.amount, checks.fraction, checks.count, checks.whole, checks.count_or_fraction)
_LISTS = (checks.items, checks.texts)
_COLUMNS = (
    *("basket", "item", "items", "separator", "utility"),
    *("label", "nulls", "group_by", "segment", "levels", "ts", "customer"),
)
OF_CLUSTER = {
    "cluster": "The address of a Dask scheduler, whose workers read and mine FILE, which is Parquet.",
    "scratch": "A folder that all those workers share.",
}


class StrictCommand(TyperCommand):
    """Refuses a second value for a flag that takes one. Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            takes_one = not option.multiple and not getattr(option, "is_flag", False)
            if takes_one and given.count(option) > 1:
                ctx.fail(f"{option.opts[0]} is given more than once, but takes one value.")
        return super().parse_args(ctx, args)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _number(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation:
        raise typer.BadParameter(f"{text!r} is not a number.") from None


def _parameter(name: str) -> inspect.Parameter:
    type_: Any = str
    if name in OF_CLUSTER:
        option = typer.Option(flag(name), help=OF_CLUSTER[name], rich_help_panel="On a cluster")
    elif name in HELP:
        type_ = int if name == "header_row" else str
        option = typer.Option(flag(name), help=HELP[name], rich_help_panel="Reading the file")
    else:
        check, help_, default = OPTIONS[name]
        default = float(default) if isinstance(default, Fraction) else default
        option = typer.Option(
            flag(name),
            help=help_
            + " Repeat it for more." * (check in _LISTS)
            + " Repeat it if several together do." * (name == "basket")
            + f" Default: {default}." * bool(default),
            show_default=False,
            rich_help_panel="Columns" if name in _COLUMNS else "What to find",
        )
        if check in _NUMBERS:
            option.parser, option.metavar = _number, "NUMBER"
        elif check in _LISTS or name == "basket":
            type_, option.metavar = list[str], "TEXT"
    annotation = Annotated[type_ | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(names: Iterable[str]) -> Callable[[Command], Command]:
    """Replace a command's `**flags` by these, and by the flags for reading a file."""

    def add(command: Command) -> Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        added = [_parameter(name) for name in (*names, *HELP)]
        command.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        command.__annotations__ = {
            parameter.name: parameter.annotation for parameter in own + added
        }
        return command

    return add


def as_flags(options: Mapping[str, Any]) -> str:
    words = (
        f"{flag(name)} {shlex.quote(str(each))}"
        for name, value in options.items()
        for each in (value if isinstance(value, list) else [value])
    )
    return " ".join(words)


def in_flag_terms(message: str) -> str:
    """Reword `top_k := 20` in a message as `--top-k 20`."""
    message = re.sub(r" \(in Python, [^)]*\)\)", "", message).replace(
        "rebuild := true", "--rebuild"
    )
    message = re.sub(r"\b(\w+) := (?:'(\w+)')?", lambda m: f"{flag(m[1])} {m[2] or ''}", message)
    compound = "|".join(name for name in OPTIONS if "_" in name)
    return re.sub(rf"(?<![\w'])({compound})(?![\w'])", lambda match: flag(match[1]), message)
