"""Matching carts with rules: for each cart, the best rule for each of the best items that it lacks."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, helper
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

_BURST = 2_000_000  # rules or lines, between two looks at the clock
_ROOM = 1 << 16  # suggestions from one burst, besides those of one cart
_LACKED, _HELD, _SUGGESTED = range(3)


class Sets(NamedTuple):
    """Carts or antecedents. Set i is `items[starts[i]:starts[i + 1]]`, and none is empty."""

    starts: Array  # int64
    items: Array  # int64
    scopes: Array  # int64


class _Lists(NamedTuple):
    """Each rule is listed under one item of its antecedent, and each line of a cart has that list."""

    rules: Array  # int64, best first within a list
    nexts: Array  # int64 by line: the rules before this place are of no use to the cart
    stops: Array


def suggest(
    carts: Sets, antecedents: Sets, consequents: Array, top_k: int, budget: Budget
) -> tuple[Array, Array]:
    """The places of carts and rules. The rules come best first, and so do each cart's suggestions."""
    item_count = 1 + max(
        int(each.max(initial=0)) for each in (carts.items, antecedents.items, consequents)
    )
    lists, states = _lists(carts, antecedents, item_count), np.zeros(item_count, np.int8)
    parts, done, total = [np.empty((0, 2), np.int64)], 0, 0
    while done < len(carts.scopes):
        budget.check()
        found = np.empty((_ROOM + min(top_k, item_count), 2), np.int64)
        done, count = _suggest(carts, antecedents, consequents, lists, top_k, states, found, done)
        parts.append(found[:count].copy())
        total += count
        budget.check_results(total, 0)
    found = np.concatenate(parts)
    return found[:, 0].copy(), found[:, 1].copy()


def _lists(carts: Sets, antecedents: Sets, item_count: int) -> _Lists:
    """Under the item that is in the fewest carts."""
    holders = np.bincount(carts.items, minlength=item_count)
    by_rarity = holders[antecedents.items] << 32 | antecedents.items
    rarest = np.minimum.reduceat(by_rarity, antecedents.starts[:-1]) & 0xFFFFFFFF
    keys = antecedents.scopes << 32 | rarest
    rules = np.argsort(keys, kind="stable")
    wanted = np.repeat(carts.scopes, np.diff(carts.starts)) << 32 | carts.items
    return _Lists(rules, *(np.searchsorted(keys[rules], wanted + more) for more in (0, 1)))


@kernel
def _suggest(
    carts: Sets, antecedents: Sets, consequents: Array, lists: _Lists, top_k: int, states: Array,
    found: Array, cart: int,
) -> tuple[int, int]:  # fmt: skip
    """Go on from a cart. Returns the next one, and the number of suggestions."""
    count = work = 0
    while cart < len(carts.scopes) and count < _ROOM and work < _BURST:
        first, stop, before = carts.starts[cart], carts.starts[cart + 1], count
        for line in range(first, stop):
            states[carts.items[line]] = _HELD
        while count - before < top_k:
            best = len(consequents)
            for line in range(first, stop):
                while lists.nexts[line] < lists.stops[line]:
                    rule = lists.rules[lists.nexts[line]]
                    if rule > best or _applies(antecedents, rule, consequents[rule], states):
                        best = min(best, rule)
                        break
                    lists.nexts[line] += 1
                    work += 1
            work += stop - first
            if best == len(consequents):
                break
            found[count, 0], found[count, 1] = cart, best
            states[consequents[best]] = _SUGGESTED
            count += 1
        for line in range(first, stop):
            states[carts.items[line]] = _LACKED
        for place in range(before, count):
            states[consequents[found[place, 1]]] = _LACKED
        cart += 1
    return cart, count


@helper
def _applies(antecedents: Sets, rule: int, consequent: int, states: Array) -> bool:
    for place in range(antecedents.starts[rule], antecedents.starts[rule + 1]):
        if states[antecedents.items[place]] != _HELD:
            return False
    return bool(states[consequent] == _LACKED)
