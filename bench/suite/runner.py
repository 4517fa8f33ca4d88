"""Makes the scenes, and runs each job as a process of its own."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import make_scene

from suite.plan import FEATURES, ORRERY, Job
from suite.results import Result

DOES_NOT_APPLY = 3  # a driver's exit status: see peers/driver.hpp
SCENE_SOURCES = [Path(make_scene.__file__), *Path(make_scene.__file__).with_name("scenes").glob("*.py")]


@dataclass
class Runner:
    programs: dict[str, Path]  # of each engine
    scene_folder: Path
    timeout_s: float
    at_once: int

    def scene_of(self, job: Job) -> Path:
        return self.scene_folder / f"{job.case.scene}-x{job.case.scale:g}-seed{job.seed}.json"

    def prepare(self, job: Job) -> None:
        path = self.scene_of(job)
        if path.exists() and all(source.stat().st_mtime < path.stat().st_mtime for source in SCENE_SOURCES):
            return
        print(f"making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        make_scene.write(make_scene.make(job.case.scene, job.case.scale, job.seed), path)

    def arguments_of(self, job: Job) -> list[object]:
        scene, case = self.scene_of(job), job.case
        if job.engine == FEATURES:
            return [case.name, scene, case.ticks]
        commands = make_scene.commands_beside(scene)
        flags = [
            *(["--commands", commands] if commands.exists() else []),
            *(["--until", case.until] * bool(case.until)),
        ]
        if job.engine == ORRERY:
            return [
                "bench",
                scene,
                "--json",
                "--ticks",
                case.ticks,
                "--threads",
                job.threads,
                "--simd",
                job.simd,
                *flags,
            ]
        return [scene, case.ticks, job.threads, *flags]

    def attempt(self, job: Job) -> Result | None:
        command = [str(word) for word in (self.programs[job.engine], *self.arguments_of(job))]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=self.timeout_s)
            if done.returncode == 0:
                return Result(job, json.loads(done.stdout))
        except subprocess.TimeoutExpired:
            return Result(job, error=f"not done after {self.timeout_s:g} s")
        except (OSError, ValueError) as error:
            return Result(job, error=str(error))
        if done.returncode == DOES_NOT_APPLY:
            return None
        said = done.stderr.strip().replace(f"{self.scene_folder}/", "").splitlines()
        return Result(job, error=said[-1] if said else f"exit status {done.returncode}")

    def run_one(self, job: Job) -> Result | None:
        start = time.monotonic()
        result = self.attempt(job)
        if result:
            outcome = result.error or f"{time.monotonic() - start:.1f} s"
            sys.stderr.write(f"{job.case.name}, {job.engine}, threads {job.threads}, seed {job.seed}: {outcome}\n")
        return result

    def run(self, jobs: list[Job]) -> Iterator[Result]:
        """In order, so that the engines take turns on each scene. A job with threads always runs alone."""
        if self.at_once > 1:
            jobs = sorted(jobs, key=lambda job: job.threads)
        for threads, group in groupby(jobs, key=lambda job: job.threads):
            pool = ThreadPoolExecutor(self.at_once if threads == 1 else 1)
            try:
                yield from filter(None, pool.map(self.run_one, group))
            finally:
                pool.shutdown(cancel_futures=True)
