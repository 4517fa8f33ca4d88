"""Puts every thread of a program that was built with ThreadSanitizer to work. A race makes it exit 66.

usage: races.py PROGRAM
"""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgpack
from worlds import output_of

THREADS = ["--threads", "3"]
TICKS = 10


def send(link: socket.socket, **message: object) -> None:
    payload = msgpack.packb(message)
    link.sendall(len(payload).to_bytes(4, "big") + payload)


def messages(link: socket.socket) -> Iterator[dict[str, Any]]:
    with link.makefile("rb") as stream:
        while header := stream.read(4):
            yield msgpack.unpackb(stream.read(int.from_bytes(header, "big")))


class Client:
    def __init__(self, port: int, **hello: object) -> None:
        self.link = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.incoming = messages(self.link)
        self.seq = 0
        send(self.link, type="hello", protocol=1, **hello)

    def wait_for(self, kind: str) -> None:
        for message in self.incoming:
            if message["type"] == "error":
                sys.exit(f"the server said: {message}")
            if message["type"] == kind:
                return
        sys.exit("the server hung up")

    def ask(self, kind: str, **keys: object) -> None:
        self.seq += 1
        send(self.link, type=kind, seq=self.seq, **keys)
        self.wait_for("ack")

    def close(self) -> None:
        self.link.shutdown(socket.SHUT_RDWR)


def play(port: int) -> None:
    """An admin spawns bodies in a heavy match and steps a light one, while viewers and players come and go."""
    admin = Client(port, role="admin", encoding="packed", rate=60)
    admin.ask("create", scene="demo", match="live")
    admin.ask("create", scene="fighter", match="stepped", lockstep=True)
    for turn in range(TICKS):
        viewer = Client(port, encoding=("plain", "packed")[turn % 2])
        player = Client(port, role="player", match="live", player="one", encoding="packed")
        admin.ask("command", **{"do": "spawn", "def": {"sphere": 0.2, "position": [0, 11, 0]}})
        admin.ask("step", match="stepped", ticks=30)
        if turn % 4 == 0:
            admin.ask("reset", match="stepped")
        player.ask("ping")
        admin.ask("stats")
        viewer.close()
        player.close()
    admin.ask("end", match="stepped")


def watch(port: int) -> None:
    """Play heads move at once through one recording, by its track and by simulating it."""
    heads = [Client(port, encoding="packed", exact=exact) for exact in (False, False, True)]
    for tick in (5, 0, 3):
        for head in heads:
            head.ask("seek", tick=tick)


def serve(command: list[object], visit: Callable[[int], None]) -> None:
    words = [str(word) for word in (*command, "--listen", "127.0.0.1:0", *THREADS)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            visit(int(server.stdout.readline().rpartition(":")[2]))
        finally:
            server.terminate()
    if server.returncode:
        sys.exit(f"{words} ended with status {server.returncode}")


def main(path: str) -> None:
    program = ["setarch", "-R", path]  # ThreadSanitizer cannot cope with every randomised address space
    with tempfile.TemporaryDirectory() as name:
        scene, recordings = Path(name, "gas.json"), Path(name, "recordings")
        output_of(sys.executable, "bench/make_scene.py", "gas", "--scale", 0.1, "--out", scene)
        serve([*program, "serve", scene, "--record", recordings], play)
        (recording,) = recordings.glob("gas*.orr")
        serve([*program, "replay", recording], watch)
        output_of(*program, "verify", recording, *THREADS)
        output_of(*program, "run", scene, "--ticks", TICKS, "--record", Path(name, "run.orr"), *THREADS)
    print("no race in serve, replay, verify or run")


if __name__ == "__main__":
    main(sys.argv[1])
