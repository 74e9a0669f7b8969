"""Anytime-valid bounds on a failure rate: they hold however often they are looked at.

The evidence that a rate is below a limit is the likelihood ratio of a lower rate against the limit,
averaged uniformly over all lower rates. At any true rate from the limit up it is a supermartingale,
so by Ville's inequality it ever reaches 1/error with probability at most `error`.
"""

from bisect import bisect_left
from functools import lru_cache
from math import exp, lgamma, log, log1p

_BISECTIONS = 30


def proves_below(failures: int, total: int, limit: float, error: float = 0.05) -> bool:
    """Whether `failures` in `total` show the true rate to be below `limit`."""
    if failures >= limit * total:
        return False
    # The average has a closed form: P(X > failures) / ((failures + 1) P(X = failures + 1)),
    # where X is binomial with total + 1 trials at the limit.
    passes = total - failures
    log_divisor = (
        lgamma(total + 2)
        - lgamma(failures + 1)
        - lgamma(passes + 1)
        + (failures + 1) * log(limit)
        + passes * log1p(-limit)
    )
    shortfall = 1 - exp(log_divisor) / error
    # The evidence suffices when P(X <= failures) is within the shortfall. Its terms fall at least
    # geometrically, which nearly always settles the matter at the first one.
    odds = (1 - limit) / limit
    term = exp(log_divisor) * odds / (passes + 1)
    for count in range(failures, -1, -1):
        ratio = odds * count / (total + 2 - count)
        if term > shortfall:
            return False
        if term <= shortfall * (1 - ratio):
            return True
        shortfall -= term
        term *= ratio
    return True


@lru_cache(1024)  # cohorts share their probes, and small ones often have the same counts
def upper_bound(failures: int, total: int, error: float = 0.05) -> float:
    """The lowest limit that the counts prove the rate to be below; 1 without evidence."""
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if proves_below(failures, total, middle, error):
            high = middle
        else:
            low = middle
    return high


@lru_cache(1024)
def cases_needed(
    failures: int, total: int, limit: float, error: float, *, rate: float, most: int = 100_000
) -> int | None:
    """About how many more cases, failing at `rate`, would give proof; None if over `most`."""
    if proves_below(failures, total, limit, error):
        return 0
    if rate >= limit:
        return None
    more = bisect_left(
        range(most),
        True,
        key=lambda more: proves_below(failures + round(rate * more), total + more, limit, error),
    )
    return more if more < most else None


def budget_share(place: int) -> float:
    """The part of a shared error budget for its `place`-th user: 1/3, 1/6, 1/10…, summing to 1."""
    return 2 / ((place + 1) * (place + 2))
