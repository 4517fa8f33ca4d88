"""The servers and clients of a load run, and the bytes that clients open with."""

import contextlib
import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack

Message = dict[str, Any]

UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def hello(**keys: object) -> Message:
    return {"type": "hello", "protocol": 1, **keys}


def as_frame(message: Message) -> bytes:
    packed: bytes = msgpack.packb(message)
    return len(packed).to_bytes(4, "big") + packed


def as_websocket(message: Message) -> bytes:
    """The upgrade, and then a message of under 126 bytes with a mask of zeros."""
    packed: bytes = msgpack.packb(message)
    return UPGRADE + bytes([0x82, 0x80 | len(packed), 0, 0, 0, 0]) + packed


@contextlib.contextmanager
def running(command: Sequence[str | Path]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def answer_of(process: "subprocess.Popen[str]", lines: Sequence[bytes] = ()) -> str:
    """Writes each as a line of hex, and reads one line."""
    assert process.stdin and process.stdout
    process.stdin.writelines(line.hex() + "\n" for line in lines)
    process.stdin.flush()
    answer: str = process.stdout.readline()
    if not answer:
        raise SystemExit(f"this ended too soon: {process.args!r}")
    return answer


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        """Of all its threads, the kernel's work included."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    def resident_kib(self) -> int:
        return int(Path(f"/proc/{self.pid}/smaps_rollup").read_text().split("Rss:")[1].split()[0])

    def dial(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)


@contextlib.contextmanager
def serving(command: Sequence[str | Path]) -> Iterator[Server]:
    """Any program that prints `listening on 127.0.0.1:PORT`."""
    with running(command) as process:
        yield Server(process.pid, int(answer_of(process).rsplit(":", 1)[1]))


class Admin:
    def __init__(self, server: Server) -> None:
        with server.dial() as connection:
            self.stream = connection.makefile("rwb")
        self.exchange([hello(role="admin", lobby=True)])

    def exchange(self, messages: Sequence[Message]) -> list[Message]:
        self.stream.write(b"".join(map(as_frame, messages)))
        self.stream.flush()
        answers = [msgpack.unpackb(self.stream.read(int.from_bytes(self.stream.read(4), "big"))) for _ in messages]
        if errors := [answer["message"] for answer in answers if answer["type"] == "error"]:
            raise SystemExit(f"the daemon refused a request: {errors[0]}")
        return sorted(answers, key=lambda answer: answer.get("seq", 0))

    def ask_each(self, request: str, details: Sequence[Message]) -> list[Message]:
        """All at once, so that the answers are of about the same moment."""
        return self.exchange([{"type": request, "seq": seq, **keys} for seq, keys in enumerate(details)])

    def matches(self) -> list[Message]:
        listed: list[Message] = self.ask_each("list", [{}])[0]["matches"]
        return listed


@dataclass(frozen=True)
class Window:
    """What happened over a stretch of time."""

    seconds: float
    cpu_seconds: float
    messages: int
    bytes: int
    fewest: int  # messages to one client
    closed: int

    @property
    def cpu_share(self) -> float:
        return self.cpu_seconds / self.seconds


@dataclass(frozen=True)
class Crowd:
    """Clients that count what they are sent."""

    server: Server
    process: "subprocess.Popen[str]"

    def watch(self, seconds: float) -> Window:
        answer_of(self.process, [b""])
        start, cpu = time.monotonic(), self.server.cpu_seconds()
        time.sleep(seconds)
        took, used = time.monotonic() - start, self.server.cpu_seconds() - cpu
        return Window(took, used, **json.loads(answer_of(self.process, [b""])))


@contextlib.contextmanager
def crowd(generator: Path, server: Server, openings: Sequence[bytes], warm_up_seconds: float = 1.5) -> Iterator[Crowd]:
    with running([generator, "watch", str(server.port)]) as process:
        answer_of(process, [*openings, b""])
        time.sleep(warm_up_seconds)
        yield Crowd(server, process)
