"""Yielding a rule of enough confidence and lift, with some member as its consequent."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut
from duckhui.mining.postings import holds


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    constraints, postings = context.constraints, context.postings
    if constraints.min_rule_confidence == 0 and constraints.min_rule_lift == 0:
        return True
    items, length, _, support = itemset
    for consequent in range(length):
        facts = context.items[items[consequent]]
        if constraints.fixed_antecedent and facts.required:
            continue
        if constraints.consequent != 0 and constraints.consequent != facts.number:
            continue
        rarest = items[0 if consequent > 0 else 1]
        for index in range(length):
            if index != consequent and (
                context.items[items[index]].support < context.items[rarest].support
            ):
                rarest = items[index]
        # Count the antecedent's baskets, until they are too many for the rule to pass.
        baskets, passes = 0, True
        for place in range(postings.starts[rarest], postings.starts[rarest + 1]):
            index = 0
            while index < length and (
                index == consequent or holds(postings, items[index], postings.baskets[place])
            ):
                index += 1
            if index == length:
                baskets += 1
                lift = support * context.scope.basket_count / (baskets * facts.support)
                passes = (
                    support / baskets >= constraints.min_rule_confidence
                    and lift >= constraints.min_rule_lift
                )
                if not passes:
                    break
        if passes:
            return True
    return False


# Counting in SQL finds itemsets without this test, and the rules' own filter follows either way.
RULES = Objective(
    "min_confidence",
    lambda constraints: constraints.min_rule_confidence > 0 or constraints.min_rule_lift > 0,
    accepts,
    shortcuts=Shortcut.TWU_PRUNING | Shortcut.CANDIDATES | Shortcut.DOMINANCE,
    needs_postings=True,
)
