"""Why a source's values cannot be mined. Worded here, since SQL would plan that for every query."""

import json
import math
from typing import Any


def too_wide(utility: str) -> str:
    return (
        f"{utility} adds up to more than 62 bits hold exactly: "
        "round it, or divide it by a power of ten."
    )


def explain_refusal(*profile: Any) -> str:
    """The UDF _hui_refusal, which the step `input.profile` calls."""
    roles_text, lines, *counts, largest = profile
    roles = json.loads(roles_text)
    nulls = [
        f"{role} is NULL in {lines - count} row(s)"
        for role, count in zip(roles, counts, strict=True)
        if count < lines
    ]
    if nulls:
        return f"{' and '.join(nulls)}: fill them in, or drop such rows with nulls := 'skip'."
    if not math.isfinite(largest):
        return (
            f"{roles[-1]} holds NaN or infinity: filter those rows out, "
            "or make them NULL and use nulls := 'skip'."
        )
    return too_wide(roles[-1])
