#!/usr/bin/env python3
"""Run Orrery beside its peers, print Markdown tables, and save the results and a chart. `make bench` starts it."""

import argparse
import os
import platform
import re
import sys
from datetime import datetime, timezone
from pathlib import Path

from suite import chart, plan, tables
from suite.results import Results
from suite.runner import Runner

OWN_PROGRAMS = {plan.ORRERY: "orrery", plan.JUDGE: "bench/orrery_judge", plan.FEATURES: "bench/features"}
PEER_PROGRAMS = {"Jolt": "bench/jolt_peer", "Bullet": "bench/bullet_peer", "Detour": "bench/detour_peer"}


def named_program(argument: str) -> tuple[str, Path]:
    name, _, program = argument.partition("=")
    if not name or name in OWN_PROGRAMS or not Path(program).is_file():
        raise argparse.ArgumentTypeError(f"{argument}: expected NAME=PROGRAM, with a program that exists")
    return name, Path(program).absolute()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sections", nargs="+", choices=plan.SECTIONS, default=list(plan.SECTIONS), help="run only these")
    add("--scenes", nargs="+", metavar="NAME", help="run only these, named as in the tables")
    add("--peers", nargs="*", metavar="NAME", help="run only these peers, or none (all that are built or added)")
    add("--peer", action="append", default=[], type=named_program, metavar="NAME=PROGRAM", help="add a driver")
    add("--rounds", type=int, default=3, help="take the best of this many (3); 0 only makes the scenes")
    add("--jobs", type=int, default=1, help="run this many one-thread jobs at once: quicker, and noisier (1)")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="give up on a job after this long (600)")
    add("--scale", type=float, default=1, help="multiply the size of every scene, for a trial")
    add("--ticks", type=int, default=sys.maxsize, help="run at most this many ticks of any scene, for a trial")
    add("--load", nargs="+", type=Path, metavar="JSON", help="run nothing, and show these; a job's last file counts")
    add("--save", type=Path, metavar="JSON", help="where the results go (BUILD/bench/results.json)")
    add("--chart", type=Path, metavar="SVG", help="where the chart goes (BUILD/bench/chart.svg)")
    add("--build", type=Path, default=Path("build"), help="where the programs are")
    return parser


def describe_run(args: argparse.Namespace) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    when = datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC")
    trial = "; A TRIAL, not at full size" if args.scale != 1 or args.ticks != sys.maxsize else ""
    return (
        f"{when}, {model[1] if model else platform.machine()} with {len(os.sched_getaffinity(0))} CPUs: "
        f"{', '.join(args.sections)}; best of {args.rounds}, {args.jobs} at a time{trial}"
    )


def find_peers(args: argparse.Namespace) -> dict[str, Path]:
    built = {name: args.build / path for name, path in PEER_PROGRAMS.items() if (args.build / path).exists()}
    peers = built | dict(args.peer)
    if args.peers is not None:
        if unknown := set(args.peers) - set(peers):
            raise ValueError(f"no peer is called {min(unknown)}; there are: {', '.join(peers)}")
        return {name: peers[name] for name in args.peers}
    for name in PEER_PROGRAMS.keys() - peers.keys():
        print(f"{name} is not installed; `make setup-bench` installs the peers", file=sys.stderr)
    return peers


def pick_jobs(args: argparse.Namespace, peers: list[str]) -> list[plan.Job]:
    jobs = plan.jobs_of(args.sections, peers)
    names = dict.fromkeys(job.case.name for job in jobs)
    if unknown := set(args.scenes or ()) - set(names):
        raise ValueError(f"these sections have no scene called {min(unknown)}; they have: {', '.join(names)}")
    return [plan.shrunk(job, args.scale, args.ticks) for job in jobs if job.case.name in (args.scenes or names)]


def measure(args: argparse.Namespace) -> Results:
    peers = find_peers(args)
    jobs = pick_jobs(args, list(peers))
    programs = {name: args.build / path for name, path in OWN_PROGRAMS.items()} | peers
    runner = Runner(programs, args.build / "bench/scenes", args.timeout, args.jobs)
    for job in jobs:
        runner.prepare(job)
    results = Results([describe_run(args)])
    for _ in range(args.rounds):
        for result in runner.run(jobs):
            results.items.append(result)
            results.save(args.save or args.build / "bench/results.json")  # so that an interrupted run keeps its part
        succeeded = {item.job for item in results.items if item.figures}
        jobs = [job for job in jobs if job.timed and job in succeeded]
    return results


def load(args: argparse.Namespace) -> Results:
    results = Results()
    for path in args.load:
        results.merge(path)
    if args.save:
        results.save(args.save)
    return results


def main() -> None:
    parser = make_parser()
    args = parser.parse_args()
    try:
        results = load(args) if args.load else measure(args)
        print(tables.markdown(results))
        if drawing := chart.svg(results):
            (args.chart or args.build / "bench/chart.svg").write_text(drawing)
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "interrupted; --load shows the results that were saved\n")


if __name__ == "__main__":
    main()
