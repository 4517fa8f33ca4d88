"""Puts every thread of a program that was built with ThreadSanitizer to work. A race makes it exit 66.

usage: races.py PROGRAM
"""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
from worlds import output_of

THREADS = ["--threads", "3"]
TICKS = 20


def send(link: socket.socket, **message: object) -> None:
    payload = msgpack.packb(message)
    link.sendall(len(payload).to_bytes(4, "big") + payload)


def messages(link: socket.socket) -> Iterator[dict[str, Any]]:
    with link.makefile("rb") as stream:
        while header := stream.read(4):
            yield msgpack.unpackb(stream.read(int.from_bytes(header, "big")))


def play(port: int) -> None:
    """An admin spawns a body at each snapshot, while viewers come and go."""
    with socket.create_connection(("127.0.0.1", port), timeout=120) as admin:
        send(admin, type="hello", protocol=1, role="admin", rate=60)
        snapshots = answers = 0
        for message in messages(admin):
            if message["type"] == "error":
                sys.exit(f"the daemon said: {message}")
            if message["type"] == "snapshot":
                snapshots += 1
                spawn = {"do": "spawn", "def": {"sphere": 0.2, "position": [0, 11, 0]}}
                send(admin, type="command", seq=snapshots, **spawn)
                with socket.create_connection(("127.0.0.1", port)) as viewer:
                    send(viewer, type="hello", protocol=1)
            answers += "seq" in message
            if answers == TICKS:
                return
    sys.exit("the daemon hung up")


def serve(program: list[str], scene: Path, recordings: Path) -> None:
    command = [*program, "serve", str(scene), "--listen", "127.0.0.1:0", "--record", str(recordings), *THREADS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            assert daemon.stdout
            play(int(daemon.stdout.readline().rpartition(":")[2]))
        finally:
            daemon.terminate()
    if daemon.returncode:
        sys.exit(f"serve ended with status {daemon.returncode}")


def main(path: str) -> None:
    program = ["setarch", "-R", path]  # ThreadSanitizer cannot cope with every randomised address space
    with tempfile.TemporaryDirectory() as name:
        scene, recordings = Path(name, "gas.json"), Path(name, "recordings")
        output_of(sys.executable, "bench/make_scene.py", "gas", "--scale", 0.1, "--out", scene)
        serve(program, scene, recordings)
        (recording,) = recordings.iterdir()
        output_of(*program, "verify", recording, *THREADS)
        output_of(*program, "run", scene, "--ticks", TICKS, "--record", Path(name, "run.orr"), *THREADS)
    print("no race in serve, verify or run")


if __name__ == "__main__":
    main(sys.argv[1])
