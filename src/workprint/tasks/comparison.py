"""Compares a program's answer with the expected one. Both are JSON values, converted as `Caller` describes."""

import json
import math

# Arithmetic on fractions rounds, so numbers may differ by this share of their size.
FRACTION_TOLERANCE = 1e-9
# Tighter where an integer is expected, so that half a cent still counts in a large sum.
INTEGER_TOLERANCE = 1e-12
# No share of zero leaves room for rounding, so this is how far from an expected zero an answer may be.
ZERO_TOLERANCE = 1e-9
# Floats hold every integer up to this one.
MAX_EXACT_FLOAT = 2**53


def matches(expected: object, actual: object) -> bool:
    match expected, actual:
        case _, {"$value": value, "$text": str(text)}:
            return expected == text or matches(expected, value)
        case (bool(), _) | (_, bool()):
            return expected is actual
        case (int() | float()) as one, (int() | float()) as other:
            return _numbers_match(one, other)
        case list(one), list(other):
            return len(one) == len(other) and all(map(matches, one, other))
        case dict(one), dict(other):
            return one.keys() == other.keys() and all(matches(one[key], other[key]) for key in one)
    return expected == actual


def without_texts(answer: object) -> object:
    """The answer as a reviewer is shown it: each `$value` and `$text` pair is reduced to its value."""
    match answer:
        case {"$value": value, "$text": str()}:
            return without_texts(value)
        case list(items):
            return [without_texts(item) for item in items]
        case dict(items):
            return {key: without_texts(item) for key, item in items.items()}
    return answer


def name_non_finite(expected: object) -> object:
    """Replaces TOML's nan and inf with the strings that callers send for them. JSON would store them as null."""
    match expected:
        case float() if not math.isfinite(expected):
            return json.dumps(expected)
        case list(items):
            return [name_non_finite(item) for item in items]
        case dict(items):
            return {key: name_non_finite(item) for key, item in items.items()}
    return expected


def _numbers_match(expected: int | float, actual: int | float) -> bool:
    if all(isinstance(each, int) or (each.is_integer() and abs(each) < MAX_EXACT_FLOAT) for each in (expected, actual)):
        return expected == actual
    share = INTEGER_TOLERANCE if isinstance(expected, int) else FRACTION_TOLERANCE
    try:
        return math.isclose(expected, actual, rel_tol=share, abs_tol=ZERO_TOLERANCE if expected == 0 else 0)
    except OverflowError:
        return False
