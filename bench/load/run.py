"""Put the daemon under load on loopback, and print what that costs."""

import argparse
import contextlib
import json
import resource
import shlex
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import make_scene

from load.parties import (
    UPGRADE,
    Admin,
    Server,
    Window,
    answer_of,
    as_frame,
    as_websocket,
    crowd,
    hello,
    running,
    serving,
)

RATE = 20
VIEWER = hello(encoding="packed", rate=RATE)
PEER_HELP = """another server to measure in `fanout`. It is given the path of a trace, prints
`listening on 127.0.0.1:PORT`, and sends each WebSocket at /ws the poses of one line after another, 20 a second"""


@dataclass(frozen=True)
class Bench:
    orrery: Path
    generator: Path
    folder: Path
    seconds: float
    rounds: int
    peers: list[str]
    flags: list[str]

    def gas(self, bodies: int) -> Path:
        """So many bodies that never rest, in the smallest room of the `gas` scene that holds them."""
        side = next(side for side in range(1, bodies + 1) if side**3 >= bodies)
        scene, path = make_scene.make("gas", (side / 36) ** 3, 1), self.folder / f"gas{bodies}.json"
        del scene.bodies[len(scene.bodies) - side**3 + bodies :]
        make_scene.write(scene, path)
        return path

    @contextlib.contextmanager
    def daemon(self, *arguments: str | Path) -> Iterator[Server]:
        quietly = ["--log-format", "json", "--log-level", "warning"]
        with serving([self.orrery, "serve", "--listen", "127.0.0.1:0", *quietly, *self.flags, *arguments]) as server:
            yield server


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def fanout(bench: Bench) -> None:
    """200 WebSocket clients watch 1,000 moving bodies."""
    clients, scene, trace = 200, bench.gas(1000), bench.folder / "trace.jsonl"
    record: list[str | Path] = [bench.orrery, "run", scene, "--ticks", "300", "--every", "3", "--trace", trace]
    subprocess.run(record, check=True, capture_output=True)
    best: dict[str, Window] = {}

    def measure(name: str, started: contextlib.AbstractContextManager[Server], openings: list[bytes]) -> Window:
        with started as server, crowd(bench.generator, server, openings) as viewers:
            window = viewers.watch(bench.seconds / 4)
        if window.closed or window.fewest < 0.9 * RATE * window.seconds:
            raise SystemExit(f"{name} did not keep up, so its cost would mislead: {window}")
        best[name] = min(best.get(name, window), window, key=lambda each: each.cpu_share)
        return window

    for _ in range(bench.rounds):
        ours = measure("Orrery, physics included", bench.daemon(scene), [as_websocket(VIEWER)] * clients)
        measure("Orrery with no client", bench.daemon(scene), [])
        bare = serving([bench.generator, "bare", str(ours.bytes // ours.messages), str(RATE)])
        measure("bare writes of Orrery's bytes", bare, [UPGRADE] * clients)
        for name, command in (peer.split("=", 1) for peer in bench.peers):
            measure(name, serving([*shlex.split(command), trace]), [UPGRADE] * clients)
    rows = [
        (name, f"{1000 * each.cpu_share / RATE:.2f}", f"{each.bytes / max(each.messages, 1) / 1000:.2f}")
        for name, each in best.items()
    ]
    print_table(str(fanout.__doc__), ("server", "ms of CPU a snapshot", "bytes a body"), rows)


def punctuality(bench: Bench, server: Server, admin: Admin, openings: list[bytes]) -> dict[str, object]:
    each_match = [{"match": match["match"]} for match in admin.matches()]
    with crowd(bench.generator, server, openings) as viewers:
        before = admin.ask_each("stats", each_match)
        window = viewers.watch(bench.seconds)
        after = admin.ask_each("stats", each_match)
        resident_mib = server.resident_kib() / 1024
    ticks, late = ([b[key] - a[key] for a, b in zip(before, after, strict=True)] for key in ("ticks", "late_ticks"))
    return {
        "clients": len(openings),
        "ticks": sum(ticks),
        "late": sum(late),
        "on time": f"{1 - sum(late) / sum(ticks):.3%}",
        "fewest ticks a second": f"{min(ticks) / window.seconds:.1f}",
        "fewest snapshots a second": f"{window.fewest / window.seconds:.1f}" if openings else "",
        "clients lost": window.closed,
        "cores": f"{window.cpu_share:.2f}",
        "MB/s": f"{window.bytes / window.seconds / 1e6:.1f}",
        "MiB": f"{resident_mib:.0f}",
    }


def clients(bench: Bench) -> None:
    """2,000 WebSocket clients watch 1,000 moving bodies."""
    with bench.daemon(bench.gas(1000)) as server:
        row = punctuality(bench, server, Admin(server), [as_websocket(VIEWER)] * 2000)
    print_table(str(clients.__doc__), list(row), [list(row.values())])


def matches(bench: Bench) -> None:
    """500 matches of 50 moving bodies, with no client, and then with two WebSocket clients each."""
    scene, rows = bench.gas(50), []
    for viewers in (0, 2):
        with bench.daemon(scene, "--scenes", bench.folder) as server:
            admin = Admin(server)
            admin.ask_each("create", [{"scene": scene.name}] * 499)
            openings = [as_websocket({**VIEWER, "match": match["match"]}) for match in admin.matches()] * viewers
            rows.append(punctuality(bench, server, admin, openings))
    print_table(str(matches.__doc__), list(rows[0]), [list(row.values()) for row in rows])


def mixed(bench: Bench) -> None:
    """20 matches of 50 bodies run beside three of 10,000 and three of 46,656, which want more CPUs than there are."""
    sizes = [50] * 20 + [10000, 46656] * 3
    scenes = {bodies: bench.gas(bodies).name for bodies in set(sizes)}
    with bench.daemon("--scenes", bench.folder) as server:
        admin = Admin(server)
        created = [admin.ask_each("create", [{"scene": scenes[bodies]}])[0] for bodies in sizes]
        each_match = [{"match": ack["match"]} for ack in created]
        before = admin.ask_each("stats", each_match)
        time.sleep(bench.seconds)
        after = admin.ask_each("stats", each_match)
    rows = []
    for bodies in sorted(scenes):
        pairs = [(a, b) for a, b, size in zip(before, after, sizes, strict=True) if size == bodies]
        ticks, late = (sum(b[key] - a[key] for a, b in pairs) for key in ("ticks", "late_ticks"))
        rows.append((bodies, ticks, late, f"{1 - late / ticks:.3%}"))
    print_table(str(mixed.__doc__), ("bodies a match", "ticks", "late", "on time"), rows)


def idle_kib(server: Server, opening: bytes, tls: ssl.SSLContext | None) -> float:
    count = 2000
    with contextlib.ExitStack() as stack:
        before_kib = 0
        for index in range(count + 1):
            connection = stack.enter_context(tls.wrap_socket(server.dial()) if tls else server.dial())
            connection.sendall(opening)
            received = b""
            while b"snapshot" not in received:
                if not (more := connection.recv(1 << 16)):
                    raise SystemExit(f"the daemon closed a connection after {received!r}")
                received += more
            if index == 0:  # what all of them share is there by now
                before_kib = server.resident_kib()
        time.sleep(0.5)
        after_kib = server.resident_kib()
    return (after_kib - before_kib) / count


def idle(bench: Bench) -> None:
    """2,000 viewers have had the first snapshot of a match that stands still."""
    scene, identity = bench.gas(1000), bench.folder / "tls.pem"
    make_identity = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*make_identity.split(), "-keyout", identity, "-out", identity], check=True, capture_output=True)
    tls = ssl.create_default_context(cafile=identity)
    tls.check_hostname = False
    rows = []
    for name, opening, context in (
        ("TCP", as_frame(VIEWER), None),
        ("WebSocket", as_websocket(VIEWER), None),
        ("WebSocket over TLS", as_websocket(VIEWER), tls),
    ):
        with bench.daemon(scene, "--lockstep", "--tls-cert", identity) as server:
            rows.append((name, f"{idle_kib(server, opening, context):.1f}"))
    print_table(str(idle.__doc__), ("connection", "resident KiB each"), rows)


def lockstep(bench: Bench) -> None:
    """One TCP client steps a match by one tick, and waits for the snapshot of all its bodies and the ack."""
    opening = [as_frame(hello(role="admin")), as_frame({"type": "step", "seq": 1, "ticks": 1})]
    rows = []
    for bodies in (8, 50):
        rates = []
        for _ in range(bench.rounds):
            with (
                bench.daemon(bench.gas(bodies), "--lockstep") as server,
                running([bench.generator, "steps", str(server.port), "1"]) as client,
            ):
                result = json.loads(answer_of(client, opening))
                ticks = Admin(server).matches()[0]["tick"]
            if ticks != result["trips"]:
                raise SystemExit(f"{result['trips']} round trips made {ticks} ticks")
            rates.append(ticks / result["seconds"])
        rows.append((bodies, f"{max(rates):,.0f}"))
    print_table(str(lockstep.__doc__), ("moving bodies", "round trips a second"), rows)


CASES = {case.__name__: case for case in (fanout, clients, matches, mixed, idle, lockstep)}


def main() -> None:
    listing = "\n".join(f"  {name:9} {case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="(all of them)")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seconds", type=float, default=20, help="to measure for; a quarter of it in `fanout` (20)")
    parser.add_argument("--rounds", type=int, default=3, help="of `fanout` and `lockstep`; the best counts (3)")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND", help=PEER_HELP)
    parser.add_argument("--serve", default="", metavar="FLAGS", help="more for the daemon, as --serve='--threads 1'")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}; expected some of {', '.join(CASES)}")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        programs = args.build / "orrery", args.build / "bench/generator"
        bench = Bench(*programs, Path(folder), args.seconds, args.rounds, args.peer, shlex.split(args.serve))
        for name in args.cases or CASES:
            CASES[name](bench)


if __name__ == "__main__":
    main()
