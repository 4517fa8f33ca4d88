"""Runs the pinned worlds in every build, at every SIMD level and on several threads, and compares the hashes.

usage: compare.py BUILD VARIANT...
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from worlds import PORTABLE, World, output_of, read_pins

THREADS = (1, 2, 7)


@dataclass
class Run:
    label: str
    driver: list[str]
    level: str
    threads: int
    restoring: bool = False

    def __str__(self) -> str:
        return f"{self.label}, {self.level}, threads {self.threads}" + ", restored at every tick" * self.restoring


def levels_of(driver: list[str]) -> tuple[list[str], str]:
    """Those that the CPU has, and the one that start-up picks."""
    *levels, best = output_of(*driver).decode().split()
    return levels, best


def runs_of(variant: str, build: Path, threads: Iterator[int]) -> Iterator[Run]:
    """One variant tries every pair of a level and a thread count. The others take the counts in turn."""
    driver = [str(build / "determinism" / variant / "determinism/driver")]
    if variant == "simde":
        yield from (Run("16 lanes emulated by SIMDe", driver, "avx512", count) for count in THREADS)
    elif variant == "tsan":
        yield Run("ThreadSanitizer", ["setarch", "-R", *driver], "best", max(THREADS))
    elif variant == "gcc-O3":
        levels, _ = levels_of(driver)
        print(f"real AVX-512 is {'run' if 'avx512' in levels else 'NOT run: this CPU does not have it'}")
        yield from (Run(variant, driver, level, count) for level in levels for count in THREADS)
        yield Run(variant, driver, "best", next(threads), restoring=True)
        if "sse2" in levels:
            old_cpu = ["qemu-x86_64", "-cpu", "Nehalem", *driver]
            if (picked := levels_of(old_cpu)[1]) != "sse2":
                sys.exit(f"start-up picks {picked} on Nehalem; expected sse2")
            yield Run("Nehalem under qemu", old_cpu, "best", 1)
    else:
        if variant == "aarch64":
            variant, driver = "AArch64 under qemu", ["qemu-aarch64", *driver]
        yield from (Run(variant, driver, level, next(threads)) for level in levels_of(driver)[0])


def agrees(run: Run, worlds: dict[World, str], pins: dict[str, str]) -> bool:
    start, faults = time.monotonic(), ""
    for world, argument in worlds.items():
        command = [*run.driver, argument, str(world.ticks), run.level, str(run.threads), *["restore"] * run.restoring]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode or done.stdout.strip() != pins[world.name]:
            found = f"exit status {done.returncode}" if done.returncode else done.stdout.strip()
            faults += f"  {world.name} gave {found}, and its pin is {pins[world.name]}: {' '.join(command)}\n"
            faults += done.stderr
    print(f"{'FAILED' if faults else 'same  '} {run} ({time.monotonic() - start:.0f} s)\n{faults}", end="", flush=True)
    return not faults


def main(build: Path, variants: list[str]) -> None:
    pins, threads = read_pins(), cycle(THREADS)
    if unpinned := [world.name for world in PORTABLE if world.name not in pins]:
        sys.exit(f"no pin for {', '.join(unpinned)}; run `make pin`")
    worlds = {world: world.prepare(build) for world in PORTABLE}
    print(f"worlds: {', '.join(world.name for world in worlds)}")
    runs = [run for variant in variants for run in runs_of(variant, build, threads)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(lambda run: agrees(run, worlds, pins), runs)).count(False)
    if failures:
        sys.exit(f"{failures} of {len(runs)} runs failed. If all agree on a change that was meant, run `make pin`")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
