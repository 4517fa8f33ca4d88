"""Run many matches of `fighter` in a daemon that has one core, and count their late ticks."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from load.parties import Admin, Server, as_websocket, crowd, serving
from load.run import VIEWER, print_table

ENDLESS_BOUT = {"rounds_to_win": 1_000_000}


def measure(
    server: Server, admin: Admin, names: list[str], seconds: int, each_second: Callable[[], object]
) -> list[str]:
    before = admin.ask_each("stats", [{"match": name} for name in names])
    start, cpu = time.monotonic(), server.cpu_seconds()
    for second in range(seconds):
        each_second()
        time.sleep(max(0, start + second + 1 - time.monotonic()))
    took, used = time.monotonic() - start, server.cpu_seconds() - cpu
    after = admin.ask_each("stats", [{"match": name} for name in names])
    ticks, late = ([b[key] - a[key] for a, b in zip(before, after, strict=True)] for key in ("ticks", "late_ticks"))
    return [
        f"{min(ticks) / took:.1f}",
        f"{sum(late):,} of {sum(ticks):,}",
        f"{used / took:.0%}",
        f"{server.resident_kib() / 1024:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--matches", type=int, default=200, help="(200)")
    parser.add_argument("--seconds", type=int, default=15, help="to measure each case for (15)")
    args = parser.parse_args()
    one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stuck.json").write_text('{"rules": "stuck.lua"}')
        Path(folder, "stuck.lua").write_text("function on_tick() while true do end end")
        flags = ["--listen", "127.0.0.1:0", "--scenes", folder, "--threads", "1", "--log-level", "error"]
        with serving([*one_core, args.build / "orrery", "serve", "fighter", *flags]) as server:
            admin = Admin(server)
            admin.ask_each("end", [{"match": "fighter"}])
            bouts = [{"scene": "fighter", "seed": seed, "params": ENDLESS_BOUT} for seed in range(args.matches)]
            names = [ack["match"] for ack in admin.ask_each("create", bouts)]
            time.sleep(2)  # the first bell

            def start_a_loop() -> None:
                admin.ask_each("create", [{"scene": "stuck.json"}])

            rows = [["bots alone", *measure(server, admin, names, args.seconds, lambda: None)]]
            rows += [
                ["a new match each second loops for ever", *measure(server, admin, names, args.seconds, start_a_loop)]
            ]
            openings = [as_websocket({**VIEWER, "match": name}) for name in names] * 2
            with crowd(args.build / "bench/generator", server, openings):
                rows += [["two viewers each", *measure(server, admin, names, args.seconds, lambda: None)]]
    heading = ("case", "fewest ticks a second", "late ticks", "of the core", "MiB")
    print_table(f"{args.matches} matches of `fighter`", heading, rows)


if __name__ == "__main__":
    main()
