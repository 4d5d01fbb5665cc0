"""The figures that reel-bench gives for a run of answers, for the runs that Python times."""

from statistics import fmean

STATISTICS = ("median_us", "mean_us", "p99_us")


def summarise(seconds: list[float]) -> dict[str, float]:
    ranked = sorted(1e6 * value for value in seconds)
    values = ranked[len(ranked) // 2], fmean(ranked), ranked[len(ranked) * 99 // 100]
    return dict(zip(STATISTICS, values, strict=True))
