"""Compares every pair in a short list. A long one is split, and the pairs across the split are found by bisection."""

from bisect import bisect_left

from hillclimb import spaces

SHORT = spaces.params({"short": 1000})["short"]


def inversions(values):
    if len(values) <= SHORT:
        return sum(1 for j, later in enumerate(values) for earlier in values[:j] if earlier > later)
    left, right = values[: len(values) // 2], values[len(values) // 2 :]
    ordered = sorted(right)
    return inversions(left) + inversions(right) + sum(bisect_left(ordered, value) for value in left)
