"""The results as Markdown tables. A table or a row that has no results is left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from suite import plan
from suite.plan import FEATURES, JUDGE, ORRERY, Case
from suite.results import Figures, Results

Rows = Iterator[list[str]]  # the first is the header
MEMORY = ("loaded_mib", "rss_mib")


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def times(over: float | None, under: float | None) -> str:
    return f"{over / under:.2f}x" if over and under else ""


def speed(results: Results) -> Rows:
    """Mean ms a tick. In brackets, how many times faster Orrery is"""
    peers = [engine for engine in results.engines(*plan.SPEED) if engine not in (ORRERY, JUDGE)]
    yield ["scene", "threads", ORRERY, *peers]
    for case in plan.SPEED:
        for threads in (1, 2):
            own, *others = (results.best(case, engine, threads).get("ms_mean") for engine in (ORRERY, *peers))
            if own or any(others):
                cells = [f"{number(ms)} ({times(ms, own)})" if ms and own else number(ms) for ms in others]
                yield [case.name, str(threads), number(own), *cells]


def by_engine(results: Results, cell: Callable[[Figures, Figures], str]) -> Rows:
    """`cell` is given the figures of one thread and of two."""
    engines = [engine for engine in results.engines(*plan.SPEED) if engine != JUDGE]
    yield ["scene", *engines]
    for case in plan.SPEED:
        cells = [cell(results.best(case, engine), results.best(case, engine, 2)) for engine in engines]
        if any(cells):
            yield [case.name, *cells]


def memory(results: Results) -> Rows:
    """Resident MiB after loading, and at the peak, on one thread"""
    return by_engine(results, lambda one, two: "; ".join(number(one[key]) for key in MEMORY if key in one))


def steadiness(results: Results) -> Rows:
    """The p99 tick over the median, on one thread"""
    return by_engine(results, lambda one, two: times(one.get("ms_p99"), one.get("ms_p50")))


def thread_gain(results: Results) -> Rows:
    """Speed on two threads over one"""
    return by_engine(results, lambda one, two: times(one.get("ms_mean"), two.get("ms_mean")))


def phases(results: Results) -> Rows:
    """Orrery's phases: mean ms a tick on one thread (and on two)"""
    cases = [case for case in plan.SPEED if results.best(case, ORRERY)]
    columns = [[results.best(case, ORRERY, threads).get("phases", {}) for threads in (1, 2)] for case in cases]
    yield ["phase", *(case.name for case in cases)]
    for phase in dict.fromkeys(phase for one, _ in columns for phase in one):
        yield [phase, *(f"{one[phase]:.3f}" + (f" ({two[phase]:.3f})" if two else "") for one, two in columns)]


def serial(results: Results) -> Rows:
    """What only one of Orrery's two threads does, as a share of the tick on one thread"""
    yield ["scene", "all phases", "the largest", "its share"]
    for case in plan.SPEED:
        whole, parts = results.best(case, ORRERY).get("ms_mean"), results.best(case, ORRERY, 2).get("serial")
        if whole and parts:
            largest = max(parts, key=parts.get)
            yield [case.name, f"{sum(parts.values()) / whole:.1%}", largest, f"{parts[largest] / whole:.1%}"]


@dataclass
class Floor:
    case: Case
    label: str
    key: str
    factor: float = 1
    most: float | None = None
    least: float = float("-inf")

    def text(self) -> str:
        if self.most is None:
            return ""
        return f"{number(self.least)} to {number(self.most)}" if self.least > 0 else f"at most {number(self.most)}"

    def cell(self, figures: Figures) -> str:
        if not figures:
            return ""
        return number(figures[self.key] * self.factor) if self.key in figures else f"over {figures['ticks']:,}"

    def holds(self, figures: Figures) -> bool:
        return self.most is None or (self.key in figures and self.least <= figures[self.key] * self.factor <= self.most)


PLAZA_ARRIVAL, CIRCLE_ARRIVAL = plan.ARRIVAL
FLOORS = [
    Floor(plan.PYRAMID, "sag of the top (mm)", "top_sag_m", 1000, most=17),
    Floor(plan.PYRAMID, "largest drift (mm)", "drift_max_m", 1000, most=31),
    Floor(plan.PILE, "deepest overlap (mm)", "penetration_max_m", 1000, most=70),
    Floor(plan.PILE, "mean overlap (mm)", "penetration_mean_m", 1000, most=5),
    Floor(plan.PILE, "mean speed left (mm/s)", "speed_mean", 1000, most=5),
    Floor(plan.GAS, "energy at the end over the start", "energy_ratio", least=0.85, most=0.90),
    Floor(plan.GAME, "bodies awake at the end", "awake"),
    *(Floor(case, "bodies that escaped", "escaped", most=0) for case in plan.RIGID),
    Floor(PLAZA_ARRIVAL, "ticks until 99% arrive", "arrival_ticks", most=1800),
    Floor(CIRCLE_ARRIVAL, "ticks until all arrive", "arrival_ticks", most=17000),
    *(Floor(case, "deepest overlap (mm)", "penetration_max_m", 1000, most=20) for case in plan.ARRIVAL),
    *(Floor(case, "mean acceleration (m/s^2)", "acceleration_mean") for case in plan.ARRIVAL),
]


def quality(results: Results) -> Rows:
    """Quality: Orrery on three seeds, and the peers on the first"""
    peers = [engine for engine in results.engines(*plan.RIGID, *plan.ARRIVAL) if engine not in (ORRERY, JUDGE)]
    yield ["measure", ORRERY, "floor", "held", *peers]
    for floor in FLOORS:
        own = [results.best(floor.case, JUDGE, seed=seed) for seed in plan.SEEDS]
        others = [floor.cell(results.best(floor.case, peer)) for peer in peers]
        if any(own) or any(others):
            held = ("yes" if all(map(floor.holds, own)) else "**no**") if any(own) and floor.text() else ""
            cells = "; ".join(map(floor.cell, own)) if any(own) else ""
            yield [f"{floor.case.scene}: {floor.label}", cells, floor.text(), held, *others]


def simd(results: Results) -> Rows:
    """The widest SIMD level against the scalar one, on pile: mean ms a tick"""
    scalar, widest = (results.best(plan.PILE, ORRERY, simd=level) for level in ("scalar", "best"))
    yield ["scalar", widest.get("simd", ""), "gain"]
    if scalar and widest:
        yield [number(scalar["ms_mean"]), number(widest["ms_mean"]), times(scalar["ms_mean"], widest["ms_mean"])]


def per_body(figures: Figures, key: str) -> float | None:
    return float(figures[key] / figures["bodies"]) if figures else None


def costs(figures: Figures, base: Figures) -> list[str]:
    ratios = [times(per_body(figures, key), per_body(base, key)) for key in ("ms_mean", "rss_mib")]
    return [f"{figures['bodies']:,}", *(number(figures[key]) for key in ("ms_mean", "ms_max", "rss_mib")), *ratios]


COSTS = ["scene", "bodies", "mean ms", "worst ms", "MiB", "time a body", "memory a body"]


def awkward(results: Results) -> Rows:
    """Awkward worlds on one thread, and their cost for each body over pile's"""
    yield COSTS
    for case in plan.AWKWARD:
        if figures := results.best(case, ORRERY):
            yield [case.name, *costs(figures, results.best(plan.PILE, ORRERY))]


def tenfold(results: Results) -> Rows:
    """Ten times the size on one thread, and the cost for each body over the normal size's in the same ticks"""
    yield COSTS
    for normal, large in plan.TENFOLD:
        if figures := results.best(large, ORRERY):
            yield [f"{large.scene}, {figures['ticks']} ticks", *costs(figures, results.best(normal, ORRERY))]


def features(results: Results) -> Rows:
    """Sleep, rollback, loading, queries and churn, on one thread"""
    yield ["case", "scene", "measure", "value"]
    for case in plan.FEATURE_CASES:
        yield from ([case.name, case.scene, key, number(value)] for key, value in results.best(case, FEATURES).items())


def failures(results: Results) -> Rows:
    """What could not be run"""
    yield ["scene", "engine", "why"]
    reasons = {(item.job.case.name, item.job.engine): item.error for item in results.items if item.error}
    yield from ([*which, why] for which, why in reasons.items())


TABLES = (speed, memory, steadiness, thread_gain, serial, phases, quality, simd, awkward, tenfold, features, failures)


def markdown(results: Results) -> str:
    versions = dict.fromkeys(item.figures["about"] for item in results.items if "about" in item.figures)
    blocks = ["\n".join(f"- {line}" for line in (*results.runs, *versions))]
    for table in TABLES:
        header, *rows = table(results)
        if rows:
            lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
            blocks += [f"### {table.__doc__}", "\n".join(lines)]
    return "\n\n".join(blocks)
