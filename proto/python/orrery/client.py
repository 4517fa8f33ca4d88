"""One blocking connection to a daemon. proto/README.md specifies what goes over it."""

import socket
import ssl
from collections import deque
from collections.abc import Iterator
from typing import Any

import msgpack

from orrery.packed import Decoder, MalformedError, Map

PROTOCOL = 1
HEADER_BYTES = 4
MAX_WAITING_SNAPSHOTS = 256
_APPLIED_ONCE = ("command", "input", "step")  # by a seat, however often they are sent
_ANSWERED_BY_SNAPSHOT = ("step", "reset")


class RefusedError(Exception):
    """The server sent an `error`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


def _plain_value(value: Any) -> Any:
    """Lets NumPy's arrays and numbers, and others like them, be sent as they are."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent; expected numbers, strings, lists and dicts")


def _frame(message: Map) -> bytes:
    payload: bytes = msgpack.packb(message, default=_plain_value)
    return len(payload).to_bytes(HEADER_BYTES, "big") + payload


class Client:
    """Connects and says hello. Other keywords are the hello's keys: `role`, `match`, `token`, `encoding` and so on.

    A call that waits raises TimeoutError after `timeout` seconds of silence, and may be made again. It raises
    ConnectionError if the connection is lost. A client is for one thread at a time.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:7700",
        *,
        timeout: float | None = 30,
        tls: ssl.SSLContext | None = None,
        **hello: Any,
    ) -> None:
        host, _, port = address.rpartition(":")
        if not host or not port.isdecimal():
            raise ValueError(f"the address is {address!r}; expected HOST:PORT")
        self._host, self._port, self.timeout, self._tls = host.strip("[]"), int(port), timeout, tls
        self._hello: Map = {"type": "hello", "protocol": PROTOCOL, **hello}
        self._seq = 0
        self._asked: dict[int, Map] = {}
        self._answers: dict[int, Map] = {}
        self._step_snapshots: dict[int, Map] = {}
        self.welcome: Map = {}
        self.status: Map = {}  # the welcome, with each `status` since laid over it
        self._connect()

    def _connect(self) -> None:
        self._inbox, self._outbox = bytearray(), bytearray(_frame(self._hello))
        self._snapshots: deque[Map] = deque()
        self._decoder = Decoder()
        self._socket = socket.create_connection((self._host, self._port), self.timeout)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                self._socket = self._tls.wrap_socket(self._socket, server_hostname=self._host)
            self.flush()
            self.welcome = self._receive()
            if self.welcome["type"] == "error":
                raise RefusedError(self.welcome["code"], self.welcome["message"])
        except BaseException:
            self._socket.close()
            raise
        self.status = dict(self.welcome)
        self._seq = max(self._seq, self.welcome.get("seq", 0))

    def reconnect(self) -> None:
        """Joins the same match and seat again.

        A seat's unanswered commands, inputs and steps are sent again, and each is applied once. Waiting for any other
        unanswered request raises ConnectionError, since it may or may not have taken effect.
        """
        self._socket.close()
        self._hello.update((key, self.welcome[key]) for key in ("match", "player", "team") if self.welcome.get(key))
        self._connect()
        for seq, request in list(self._asked.items()):
            if "player" in self.welcome and request["type"] in _APPLIED_ONCE and "match" not in request:
                self._outbox += _frame(request)
            else:
                self._answers[seq] = {**self._asked.pop(seq), "type": "lost"}
        self.flush()

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def queue(self, request_type: str, /, **keys: Any) -> int:
        """Holds a request back until the next flush or wait, so that many leave together, and gives its `seq`."""
        request = {**keys, "type": request_type, "seq": self._seq + 1}
        self._outbox += _frame(request)
        self._seq += 1
        self._asked[self._seq] = request
        return self._seq

    def flush(self) -> None:
        if self._socket.gettimeout() != self.timeout:
            self._socket.settimeout(self.timeout)
        while self._outbox:
            del self._outbox[: self._socket.send(self._outbox)]

    def send(self, request_type: str, /, **keys: Any) -> int:
        """Sends a request without waiting, and gives its `seq`. Its answer is kept until `wait` takes it."""
        seq = self.queue(request_type, **keys)
        self.flush()
        return seq

    def wait(self, seq: int) -> Map:
        """Gives a request's ack, or raises RefusedError. That of a step or a reset has its `snapshot` too."""
        if seq not in self._asked and seq not in self._answers:
            raise KeyError(f"no request with the seq {seq} is waiting")
        while seq not in self._answers:
            self._take_message()
        answer = self._answers.pop(seq)
        if answer["type"] == "lost":
            raise ConnectionError("the connection was lost before the request was answered")
        if answer["type"] == "error":
            raise RefusedError(answer["code"], answer["message"])
        return answer

    def request(self, request_type: str, /, **keys: Any) -> Map:
        return self.wait(self.queue(request_type, **keys))

    def command(self, do: str, /, **keys: Any) -> Map:
        """Waits for the tick that applies it. In lock-step, give it to `step` in `commands` instead."""
        return self.request("command", do=do, **keys)

    def step(self, ticks: int = 1, **keys: Any) -> Map:
        return self.request("step", ticks=ticks, **keys)

    def reset(self, **keys: Any) -> Map:
        return self.request("reset", **keys)

    def asset(self, name: str, **keys: Any) -> bytes:
        data = bytearray()
        while True:
            piece = self.request("asset", name=name, offset=len(data), **keys)
            data += piece["data"]
            if len(data) >= piece["size"] or not piece["data"]:
                return bytes(data)

    def snapshot(self) -> Map:
        """The oldest that has not been taken, in the shape of a plain one whatever the encoding."""
        while not self._snapshots:
            self._take_message()
        return self._snapshots.popleft()

    def snapshots(self) -> Iterator[Map]:
        """Each in turn, until the match ends."""
        while not (snapshot := self.snapshot()).get("ended"):
            yield snapshot
        yield snapshot

    def _receive(self) -> Map:
        inbox = self._inbox
        while len(inbox) < (end := HEADER_BYTES + int.from_bytes(inbox[:HEADER_BYTES], "big")):
            if not self.welcome and inbox[:4] in (b"HTTP", b"SSH-"):
                raise MalformedError(f"{self._host}:{self._port} is not an Orrery daemon")
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionError(f"{self._host}:{self._port} closed the connection")
            inbox += data
        payload = inbox[HEADER_BYTES:end]
        del inbox[:end]
        try:
            message = msgpack.unpackb(payload)
        except (ValueError, TypeError) as error:
            raise MalformedError("a message is not msgpack") from error
        if not isinstance(message, dict) or "type" not in message:
            raise MalformedError("a message is not a map with a type")
        return message

    def _take_message(self) -> None:
        self.flush()
        message = self._receive()
        if message["type"] == "snapshot":
            self._take_snapshot(self._decoder.decode(message) if "blocks" in message else message)
        elif message["type"] == "status":
            self.status.update(message)
        elif message["type"] == "error" and "seq" not in message:
            raise RefusedError(message["code"], message["message"])
        elif message["type"] in ("ack", "error") and message["seq"] in self._asked:
            self._take_answer(message)

    def _take_snapshot(self, snapshot: Map) -> None:
        if "match" in snapshot and snapshot.get("seq") in self._asked:
            self._step_snapshots[snapshot["seq"]] = snapshot
            return
        self._snapshots.append(snapshot)
        if len(self._snapshots) > MAX_WAITING_SNAPSHOTS:
            dropped, oldest = self._snapshots.popleft(), self._snapshots[0]
            if lost := len(dropped["events"]) + dropped.get("events_lost", 0):
                oldest["events_lost"] = oldest.get("events_lost", 0) + lost

    def _take_answer(self, answer: Map) -> None:
        seq = answer["seq"]
        self._answers[seq] = answer
        if self._asked.pop(seq)["type"] not in _ANSWERED_BY_SNAPSHOT:
            return
        if seq in self._step_snapshots:
            answer["snapshot"] = self._step_snapshots.pop(seq)
        elif self._snapshots and self._snapshots[-1]["tick"] == answer.get("tick"):
            answer["snapshot"] = self._snapshots.pop()  # a packed one is not marked as an answer
