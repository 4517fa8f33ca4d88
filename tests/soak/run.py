"""Run one daemon through rounds of rough use, and check that it stays flat and that its recordings verify."""

import argparse
import asyncio
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soak.crowd import Crowd, Match, finish
from soak.daemon import IN_NAMESPACE, Daemon, enter_mount_namespace
from soak.proxy import Proxy
from soak.verdict import LEAST_RESTS, Rest, growth_faults, recording_fault
from soak.wire import PATIENCE_S, Wire, connected, require

ROUND_S = 60
HOSTS, GUESTS = 5, 16
RECOVERY_S = 4  # a recorder tries the disk again every two seconds
SETTLING_S = 2.5  # the daemon gives memory back within two seconds of a match's end
# The standing match, its admin and its viewer, and the request for these figures.
AT_REST = {"matches": 1, "recordings": 1, "recordings_behind": 0, "clients": 2, "connections": 3}
TOTALS = ("ticks", "commands", "accepted_connections", "dropped_snapshots", "recording_faults", "recorded_bytes")


@dataclass
class Soak:
    orrery: Path
    folder: Path
    crowd: Crowd
    rests: list[Rest] = field(default_factory=list)

    async def repeat(self, until: float, name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        while time.monotonic() < until and not self.crowd.faults:
            await self.crowd.attempt(name, work())

    async def operate(self) -> None:
        await asyncio.to_thread(self.crowd.daemon.get, self.crowd.rng.choice(("/healthz", "/metrics", "/viewer/")))
        if self.crowd.rng.random() < 0.1:
            self.crowd.daemon.process.send_signal(signal.SIGHUP)
        await asyncio.sleep(1)

    async def fill_the_disk(self, round_s: float) -> None:
        crowd = self.crowd
        await asyncio.sleep(crowd.rng.uniform(0, round_s / 2))
        crowd.disk_is_full = True
        for match in crowd.live:
            for episode in match.episodes[-2:]:
                episode.met_full_disk = True
        with crowd.daemon.full_disk():
            await asyncio.sleep(crowd.rng.uniform(round_s / 8, round_s / 3))
        await asyncio.sleep(RECOVERY_S)
        crowd.disk_is_full = False
        crowd.counts["times that the disk was full"] += 1

    async def play_round(self, round_s: float, admin: Wire, standing: Match) -> None:
        crowd, until = self.crowd, time.monotonic() + round_s

        async def keep_busy() -> None:
            await crowd.drop_a_ball(admin, standing)
            await asyncio.sleep(0.5)

        await asyncio.gather(
            *(self.repeat(until, "a host", lambda: crowd.host(until)) for _ in range(HOSTS)),
            *(self.repeat(until, "a guest", lambda: crowd.guest(until)) for _ in range(GUESTS)),
            self.repeat(until, "the standing match", keep_busy),
            self.repeat(until, "the operator", self.operate),
            *([self.fill_the_disk(round_s)] if len(self.rests) % 2 else []),
        )

    async def rest(self) -> None:
        daemon, deadline = self.crowd.daemon, time.monotonic() + PATIENCE_S
        while (held := {name: daemon.metrics()[name] for name in AT_REST}) != AT_REST:
            require(time.monotonic() < deadline, f"the daemon does not come to rest: it has {held}")
            await asyncio.sleep(0.2)
        await asyncio.sleep(SETTLING_S)
        self.rests.append(daemon.holdings())
        print(f"round {len(self.rests)}: {self.rests[-1]}", flush=True)

    def verify(self, match: Match) -> None:
        """A file that verifies is deleted, and any other is kept."""
        crowd = self.crowd
        paths = sorted(crowd.daemon.recordings.glob(f"{match.name}-*.orr"), key=order_of_making)
        # With no room to make a file, it is not known which episode each of the rest is.
        known = len(paths) == len(match.episodes)
        require(known or any(each.met_full_disk for each in match.episodes), f"{match} has the files {paths}")
        for path, promise in zip(paths, match.episodes, strict=False):
            command: list[str | Path] = [self.orrery, "verify", path, "--json", "--threads", "1"]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            verified = json.loads(result.stdout) if result.returncode == 0 else None
            if fault := (known and recording_fault(verified, promise)) if verified else result.stderr or "it crashed":
                crowd.faults.append(f"{shutil.copy(path, self.folder)}: {fault}")
            else:
                crowd.counts["recordings verified"] += 1
                crowd.counts["of those, with a gap or no end"] += verified["truncated"] or verified["segments"] > 1
            path.unlink()

    async def play(self, seconds: float) -> None:
        crowd, began = self.crowd, time.monotonic()
        rounds = max(LEAST_RESTS, round(seconds / ROUND_S))
        proxy = Proxy(crowd.rng, 0.02)
        async with (
            crowd.admin() as admin,
            connected(proxy, crowd.daemon.port, "websocket+tls", crowd.daemon.tls) as viewer,
        ):
            standing = await crowd.create(admin, "yard.json", lockstep=False)
            await viewer.greet({"match": standing.name, "encoding": "packed"})
            watching = asyncio.create_task(viewer.listen())
            while len(self.rests) < rounds and not crowd.faults:
                left_s = began + seconds - time.monotonic()
                await self.play_round(max(5, left_s / (rounds - len(self.rests))), admin, standing)
                await self.rest()
                while crowd.unverified:
                    await asyncio.to_thread(self.verify, crowd.unverified.pop())
            await finish(watching)
            await crowd.end(admin, standing)


def order_of_making(path: Path) -> list[int]:
    """A name has its time, and then a serial number if it is not the first of that second."""
    return [int(digits) for digits in re.findall(r"\d+", path.stem)]


def judge(soak: Soak, seconds: float) -> list[str]:
    crowd, daemon, began = soak.crowd, soak.crowd.daemon, time.monotonic()
    try:
        asyncio.run(crowd.attempt("the soak", soak.play(seconds)))
        metrics = daemon.metrics() if daemon.process.poll() is None else {}
    finally:
        status = daemon.stop()
    # It exits with 2 if any match has ended while its recording could not be written.
    if status != 0 and not (status == 2 and crowd.counts["times that the disk was full"]):
        crowd.faults.append(f"the daemon exited with {status}")
    if crowd.faults:
        return crowd.faults
    soak.verify(crowd.unverified.pop())
    crowd.counts.update({f"the daemon's {name}": int(metrics[f"{name}_total"]) for name in TOTALS})
    for name, count in sorted(crowd.counts.items()):
        print(f"{count:12,} {name}")
    took_s = time.monotonic() - began
    print(f"{took_s / 60:.1f} minutes. The daemon took {metrics['cpu_seconds_total'] / took_s:.2f} of a core,", end="")
    print(f" and the whole soak {sum(os.times()[:4]) / took_s:.2f}")
    missed = crowd.unreached() + [name for name in TOTALS if not metrics[f"{name}_total"]]
    return crowd.faults + growth_faults(soak.rests) + [f"never reached: {name}" for name in missed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orrery", type=Path, default=Path("build/orrery"))
    parser.add_argument("--minutes", type=float, default=30, help="(30; under 3 may not reach every case)")
    parser.add_argument("--seed", type=int, default=1, help="of the choices; their timing is never the same (1)")
    parser.add_argument("--no-mount", action="store_true", help="limit the size of files, in place of a small tmpfs")
    args = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="orrery-soak-"))
    if not args.no_mount and IN_NAMESPACE not in os.environ:
        enter_mount_namespace(folder)
    orrery = Path(shutil.copy(args.orrery, folder))  # a build may replace the original
    daemon = Daemon(orrery, folder)
    print(f"the disk is {'a tmpfs' if daemon.has_tmpfs else 'a limit on the size of files'}; the log is {daemon.log}")
    faults = judge(Soak(orrery, folder, Crowd(daemon, random.Random(args.seed))), 60 * args.minutes)
    daemon.unmount()
    if faults:
        sys.exit("\n".join([*faults, f"the soak failed; see {folder}"]))
    shutil.rmtree(folder)
    print("the soak passed")


if __name__ == "__main__":
    main()
