"""How far a conversion rate can be trusted."""

from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

_DOUBT = 0.05


class Rate(NamedTuple):
    people: int
    converted: int

    @property
    def share(self) -> float:
        return self.converted / self.people if self.people else 0.0

    def interval(self, doubt: float = _DOUBT) -> tuple[float, float]:
        """Wilson's, which stays honest with few people and with rates near 0."""
        if not self.people:
            return 0.0, 1.0
        z, n, share = NormalDist().inv_cdf(1 - doubt / 2), self.people, self.share
        middle = (share + z * z / (2 * n)) / (1 + z * z / n)
        half = z * sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
        return max(middle - half, 0.0), min(middle + half, 1.0)


def clear_leader(rates: dict[str, Rate]) -> str | None:
    """By Newcombe's interval for each difference, with the doubt shared among the comparisons."""
    ranked = sorted(((rate.share, name) for name, rate in rates.items() if rate.people))
    if len(ranked) < 2:
        return None
    *others, (best, leader) = ranked
    doubt = _DOUBT / len(others)
    below = best - rates[leader].interval(doubt)[0]
    for share, name in others:
        if best - share <= hypot(below, rates[name].interval(doubt)[1] - share):
            return None
    return leader
