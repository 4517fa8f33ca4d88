"""The results of a run: saving them, merging saved ones, and picking the best round of a job."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from suite.plan import Case, Job

Figures = dict[str, Any]


@dataclass
class Result:
    job: Job
    figures: Figures = field(default_factory=dict)  # all that the program printed
    error: str = ""

    @staticmethod
    def from_json(saved: dict[str, Any]) -> "Result":
        job = saved["job"] | {"case": Case(**saved["job"]["case"])}
        return Result(Job(**job), saved["figures"], saved["error"])


@dataclass
class Results:
    runs: list[str] = field(default_factory=list)  # when, where and how each was made
    items: list[Result] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def merge(self, path: Path) -> None:
        """The file's results replace those that are here for the same jobs: they may be of a later build."""
        saved = json.loads(path.read_text())
        items = [Result.from_json(item) for item in saved["items"]]
        replaced = {item.job for item in items}
        self.runs += saved["runs"]
        self.items = [item for item in self.items if item.job not in replaced] + items
        cases = {item.job.case for item in self.items}
        if len(cases) > len({case.name for case in cases}):
            raise ValueError(f"{path} was run with another --scale or --ticks than the files before it")

    def best(self, case: Case, engine: str, threads: int = 1, seed: int = 1, simd: str = "best") -> Figures:
        """The figures of the quickest round, or none."""
        wanted = (case.name, engine, threads, seed, simd)
        rounds = [
            item.figures
            for item in self.items
            if (item.job.case.name, item.job.engine, item.job.threads, item.job.seed, item.job.simd) == wanted
        ]
        return min(filter(None, rounds), key=lambda figures: float(figures.get("ms_mean", 0)), default={})

    def engines(self, *cases: Case) -> list[str]:
        """Those that ran any of the cases, in the order that they were first tried."""
        names = {case.name for case in cases}
        ran = (item.job.engine for item in self.items if item.figures and item.job.case.name in names)
        return list(dict.fromkeys(ran))
