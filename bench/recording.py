"""Measure what recording adds to a tick, how large a recording is, and how long a seek takes."""

import argparse
import json
import math
import random
import re
import socket
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import make_scene
import msgpack

Message = dict[str, Any]
TICK_RATE, HOUR_S, WALKERS, CHANGES_A_SECOND = 60, 3600, 16, 5


class Client:
    def __init__(self, port: int, **hello: object) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader, self.seq = self.socket.makefile("rb"), 0
        self.send({"type": "hello", "protocol": 1, **hello})
        self.wait_for("welcome")

    def send(self, message: Message) -> None:
        payload = msgpack.packb(message)
        self.socket.sendall(struct.pack(">I", len(payload)) + payload)

    def request(self, message: Message) -> None:
        self.seq += 1
        self.send({"seq": self.seq, **message})

    def wait_for(self, kind: str) -> Message:
        while True:
            message: Message = msgpack.unpackb(self.reader.read(struct.unpack(">I", self.reader.read(4))[0]))
            if message["type"] == "error":
                raise RuntimeError(message["message"])
            if message["type"] == kind:
                return message


def json_from(*command: object) -> Message:
    done = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True)
    result: Message = json.loads(done.stdout)
    return result


@contextmanager
def serving(*command: object) -> Iterator[tuple[int, int]]:
    """Gives the server's port and its process id."""
    words = [*map(str, command), "--listen", "127.0.0.1:0", "--log-level", "error"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(server.stdout.readline().rsplit(":", 1)[1]), server.pid
        finally:
            server.terminate()


def scene_file(folder: Path, name: str, scale: float) -> Path:
    path = folder / f"{name}-{scale}.json"
    make_scene.write(make_scene.make(name, scale, 1), path)
    return path


def measure_cost(build: Path, folder: Path, _: float) -> None:
    cases = [("gas", 1 / 46.656, 7200), ("gas", 0.25, 1800), ("pile", 0.05, 300), ("circle", 0.1, 1800)]
    scenes = [(name, str(scene_file(folder, name, scale)), ticks) for name, scale, ticks in cases]
    for name, scene, ticks in [*scenes, ("demo", "demo", 3600), ("shooter", "shooter", 3600)]:
        cost = json_from(build / "bench/recording_cost", scene, folder / "cost", ticks)
        print(
            f"{name}, {cost['bodies']} bodies: a tick takes {cost['plain']:.1f} us, and recording adds "
            f"{cost['recorded'] / cost['plain'] - 1:.1%}; the other threads take {cost['other_threads']:.1f} us"
        )


def measure_seeks(build: Path, folder: Path, _: float) -> None:
    """The walls give back less than they take, so a kick for one body each tick keeps them all moving."""
    scene, rng = scene_file(folder, "gas", 1 / 46.656), random.Random(1)
    ids = [at for at, body in enumerate(json.loads(scene.read_text())["bodies"], 1) if "velocity" in body]
    kicks, hour, minutes = folder / "kicks.jsonl", folder / "hour.orr", folder / "minutes.orr"
    last = HOUR_S * TICK_RATE
    with kicks.open("w") as file:
        for tick in range(1, last + 1):
            velocity = [round(rng.uniform(-3, 3), 2) for _ in range(3)]
            print(
                json.dumps({"tick": tick, "do": "set", "body": ids[tick % len(ids)], "velocity": velocity}), file=file
            )
    orrery = build / "orrery"
    json_from(orrery, "run", scene, "--ticks", last, "--commands", kicks, "--record", hour, "--threads", 1, "--json")
    json_from(orrery, "cut", hour, minutes, "--to", last // 10, "--json")
    for path in (minutes, hour):
        info = json_from(orrery, "info", path, "--json")
        with serving(orrery, "replay", path) as (port, process):
            client, times_ms = Client(port, encoding="packed", paused=True), []
            for _seek in range(200):
                start = time.perf_counter()
                client.request({"type": "seek", "tick": rng.randrange(info["ticks"])})
                client.wait_for("ack")
                times_ms.append(1000 * (time.perf_counter() - start))
            peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
        print(
            f"{len(ids)} moving bodies, {info['seconds']:.0f} s, {info['bytes'] / 1e6:.0f} MB: a seek takes "
            f"{statistics.median(times_ms):.1f} ms, and {max(times_ms):.1f} ms at most; the server's peak is "
            f"{int(peak_kib) / 1024:.1f} MiB; "
            f"saved states are {info['seconds'] / (info['saved_states'] - 1):.0f} s apart"
        )


def measure_size(build: Path, folder: Path, seconds: float) -> None:
    """Players steer a live match at random moments, so the recording is written as their acks need it."""
    rng, names = random.Random(1), [f"player-{number}" for number in range(WALKERS)]
    walkers = [
        {
            "name": name,
            "owner": name,
            "capsule": [0.35, 0.55],
            "position": [at % 4 * 3, 0.9, at // 4 * 3],
            "agent": {"max_speed": 5},
        }
        for at, name in enumerate(names)
    ]
    scene = folder / "walkers.json"
    scene.write_text(json.dumps({"bodies": [{"plane": [0, 1, 0, 0]}, *walkers]}))
    moments = sorted(
        ((change + rng.random()) / CHANGES_A_SECOND, player)
        for change in range(int(seconds * CHANGES_A_SECOND))
        for player in range(WALKERS)
    )
    with serving(build / "orrery", "serve", scene, "--record", folder / "walkers") as (port, _):
        clients = [Client(port, role="player", player=name, encoding="packed", rate=1) for name in names]
        start = time.monotonic()
        for moment, player in moments:
            time.sleep(max(0, start + moment - time.monotonic()))
            angle = rng.uniform(0, math.tau)
            wish = {"do": "velocity", "velocity": [4.9 * math.cos(angle), 0, 4.9 * math.sin(angle)]}
            clients[player].request({"type": "command", "do": "steer", "body": player + 2, "steer": [wish]})
        for client in clients:
            while client.wait_for("ack")["seq"] < client.seq:
                pass
    info = json_from(build / "orrery", "info", next((folder / "walkers").iterdir()), "--json")
    parts = {part: size * HOUR_S / info["seconds"] / 1e6 for part, size in info["bytes_of"].items()}
    print(
        f"{WALKERS} walkers, {info['commands']} commands in {info['seconds']:.0f} s: "
        f"{sum(parts.values()):.1f} MB an hour ("
        + ", ".join(f"{part} {size:.1f}" for part, size in parts.items())
        + ")"
    )


def main() -> None:
    measures = {"cost": measure_cost, "seek": measure_seeks, "size": measure_size}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures, help="take one measure (all)")
    parser.add_argument("--seconds", type=float, default=60, help="how long the walkers play, in real time (60)")
    parser.add_argument("--build", type=Path, default=Path("build"))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [given.only] if given.only else measures:
            measures[name](given.build, Path(folder), given.seconds)


if __name__ == "__main__":
    main()
