"""What the suite runs: its cases, and the jobs of each section."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

ORRERY = "Orrery"  # `orrery bench`
JUDGE = "Orrery, judged"  # liborrery in a peer's driver
FEATURES = "features"  # features.c, which takes the case's name


@dataclass(frozen=True)
class Case:
    name: str
    scene: str
    ticks: int
    scale: float = 1
    until: float = 0  # stop once this share of the walkers has arrived


@dataclass(frozen=True)
class Job:
    case: Case
    engine: str
    threads: int = 1
    seed: int = 1
    simd: str = "best"

    @property
    def timed(self) -> bool:
        """Whether its time counts. A job that is only judged gives the same figures every round."""
        return self.engine != JUDGE and not self.case.until


PYRAMID = Case("pyramid", "pyramid", 300)
PILE = Case("pile", "pile", 600)
GAS = Case("gas", "gas", 200)
GAME = Case("game", "game", 1800)
RIGID = (PYRAMID, PILE, GAS, GAME)
SPEED = (*RIGID, Case("plaza", "plaza", 120), Case("small-plaza", "plaza", 120, scale=0.1))
ARRIVAL = (
    Case("plaza-arrival", "plaza", 2400, scale=0.1, until=0.99),
    Case("circle-arrival", "circle", 30000, until=1),
)
AWKWARD = (
    Case("sizes", "sizes", 300),
    Case("clusters", "clusters", PILE.ticks),
    Case("line", "line", 120),
    Case("platform", "platform", 120),
    Case("spot", "spot", 120),
)
# Each pair runs the same few ticks, since the larger is slow.
TENFOLD = [
    (Case(f"{scene}-x1", scene, ticks), Case(f"{scene}-x10", scene, ticks, scale=10))
    for scene, ticks in (("pyramid", 30), ("pile", 150), ("gas", 40), ("plaza", 40))
]
FEATURE_CASES = (
    Case("sleep", "drowsy", 4000),
    Case("rays", "level", 0),
    Case("load", "pile", 0, scale=10.24),
    Case("churn", "pyramid", 20000, scale=0.001),
)
SEEDS = (1, 2, 3)


def speed(peers: list[str]) -> Iterator[Job]:
    return (Job(case, engine, threads) for case in SPEED for threads in (1, 2) for engine in (ORRERY, *peers))


def simd(peers: list[str]) -> Iterator[Job]:
    return (Job(PILE, ORRERY, simd=level) for level in ("best", "scalar"))


def awkward(peers: list[str]) -> Iterator[Job]:
    return (Job(case, ORRERY) for case in (PILE, *AWKWARD))


def tenfold(peers: list[str]) -> Iterator[Job]:
    return (Job(case, ORRERY) for pair in TENFOLD for case in pair)


def features(peers: list[str]) -> Iterator[Job]:
    return (Job(case, FEATURES) for case in FEATURE_CASES)


def quality(peers: list[str]) -> Iterator[Job]:
    """Rigid-body peers are judged in the runs that time them."""
    return (Job(case, JUDGE, seed=seed) for case in (*RIGID, *ARRIVAL) for seed in SEEDS)


def arrival(peers: list[str]) -> Iterator[Job]:
    return (Job(case, peer) for case in ARRIVAL for peer in peers)


SECTIONS: dict[str, Callable[[list[str]], Iterator[Job]]] = {
    section.__name__: section for section in (speed, simd, awkward, tenfold, features, quality, arrival)
}


def jobs_of(sections: list[str], peers: list[str]) -> list[Job]:
    """A job that several sections need is run once."""
    return list(dict.fromkeys(job for section in sections for job in SECTIONS[section](peers)))


def shrunk(job: Job, scale: float, most_ticks: int) -> Job:
    return replace(job, case=replace(job.case, scale=job.case.scale * scale, ticks=min(job.case.ticks, most_ticks)))
