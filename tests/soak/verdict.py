"""Judging a soak: whether the daemon stayed flat, and whether a recording holds what was promised."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

LEAST_RESTS = 6
GROWTH_ALLOWED_MIB = 2.0  # for malloc, which keeps what the busiest moment so far needed
THREADS_STARTED_LATE = 4  # libuv starts its workers when the first is needed


@dataclass(frozen=True)
class Rest:
    """What the daemon holds between two rounds, when only the standing match and its viewer are left."""

    anonymous_mib: float
    descriptors: int
    threads: int


def growth_faults(rests: Sequence[Rest]) -> list[str]:
    """The first third of the run is the memory's warm-up. Its last third is compared with its second."""
    third = len(rests) // 3
    before, after = (median(rest.anonymous_mib for rest in part) for part in (rests[third:-third], rests[-third:]))
    descriptors, threads = [rest.descriptors for rest in rests], [rest.threads for rest in rests]
    checks = {
        f"memory grew from {before:.1f} to {after:.1f} MiB": after - before > GROWTH_ALLOWED_MIB,
        f"descriptors changed: {descriptors}": len(set(descriptors)) > 1,
        f"threads grew: {threads}": max(threads) > threads[0] + THREADS_STARTED_LATE,
    }
    return [fault for fault, found in checks.items() if found]


@dataclass
class Promise:
    """What the daemon has said of one episode of a match."""

    durable_tick: int = 0  # the latest with an ack that did not say otherwise
    last_tick: int | None = None  # if it was seen to end
    met_full_disk: bool = False


def recording_fault(verified: dict[str, Any], promise: Promise) -> str | None:
    """`verified` is what `orrery verify --json` printed."""
    if verified["ticks"] < promise.durable_tick:
        return f"it stops at tick {verified['ticks']}, but {promise.durable_tick} was acknowledged"
    if promise.met_full_disk:
        return None
    if verified["truncated"] or verified["unrecorded_ticks"]:
        return f"it is not whole, though the disk had room: {verified}"
    if promise.last_tick not in (None, verified["ticks"]):
        return f"it stops at tick {verified['ticks']}, but the match ended at {promise.last_tick}"
    return None
