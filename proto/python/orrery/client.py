"""One blocking connection to a daemon or a cluster. proto/README.md specifies what goes over it."""

import contextlib
import math
import random
import ssl
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from orrery.link import Link, split_address
from orrery.packed import Decoder, Map

PROTOCOL = 1
MAX_WAITING_SNAPSHOTS = 256
PING_AFTER_S, FIRST_PAUSE_S, LONGEST_PAUSE_S = 1, 0.05, 3
_APPLIED_ONCE = ("command", "input", "step")  # by a seat, however often they are sent
_ANSWERED_BY_SNAPSHOT = ("step", "reset")


class RefusedError(Exception):
    """The server sent an `error`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


def _may_pass(error: Exception) -> bool:
    """Whether another node, or a later try, may fare better."""
    return not isinstance(error, RefusedError) or error.code in ("ended", "limit", "system")


class Client:
    """Connects and says hello. Other keywords are the hello's keys: `role`, `match`, `token`, `encoding` and so on.

    A call that waits raises TimeoutError after `timeout` seconds of silence, and may be made again. It raises
    ConnectionError if the connection is lost. A client is for one thread at a time.

    In a cluster it follows its match from node to node, and `address` may list several nodes, with commas between.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:7700",
        *,
        timeout: float | None = 30,
        tls: ssl.SSLContext | None = None,
        **hello: Any,
    ) -> None:
        self._given = address.split(",")
        for each in self._given:
            split_address(each)
        self._addresses = self._given  # to dial, in order
        self._shunned = ""  # it was sent there, and could not get in
        self.timeout, self._tls = timeout, tls
        self._hello: Map = {"type": "hello", "protocol": PROTOCOL, **hello}
        self._seq = 0
        self._asked: dict[int, Map] = {}
        self._answers: dict[int, Map] = {}
        self._step_snapshots: dict[int, Map] = {}
        self._closed = False
        self.welcome: Map = {}
        self.status: Map = {}  # the welcome, with each `status` since laid over it
        self._connect()

    def _dial(self, address: str) -> Link:
        patience = self._patience() or self.timeout
        link = Link(address, patience, self._tls)
        try:
            link.queue(self._hello)
            welcome = link.receive(patience)
            if welcome["type"] == "error":
                raise RefusedError(welcome["code"], welcome["message"])
        except BaseException:
            link.close()
            raise
        self.welcome = welcome
        self._hello.update((key, welcome[key]) for key in ("match", "player", "team") if welcome.get(key))
        return link

    def _patience(self) -> float:
        """For how long a node of a cluster may be silent; or 0, if this is no cluster."""
        return max(float(self.welcome["failover"]), 2) if "failover" in self.welcome else 0

    def _dial_any(self) -> Link:
        for address in self._addresses[:-1]:
            try:
                return self._dial(address)
            except (OSError, RefusedError) as error:
                if not _may_pass(error):
                    raise
        return self._dial(self._addresses[-1])

    def _follow(self, relay: Link) -> Link:
        """The relay stays open until the other node has welcomed it, so that its seat is never left."""
        better = self.welcome.get("address")
        if better in (None, relay.address, self._shunned):
            return relay
        with contextlib.closing(relay):
            try:
                return self._dial(str(better))
            except (OSError, RefusedError):
                self._shunned = str(better)
                return self._dial(relay.address)

    def _connect(self) -> None:
        self._snapshots: deque[Map] = deque()
        self._decoder = Decoder()
        self._link = self._follow(self._dial_any())
        known = dict.fromkeys([*self._given, *self.welcome.get("nodes", [])])
        self._addresses = sorted(known, key=lambda address: address == self._link.address)
        self._closed = False
        self.status = dict(self.welcome)
        self._seq = max(self._seq, self.welcome.get("seq", 0))

    def reconnect(self) -> None:
        """Joins the same match and seat again. In a cluster the client does this by itself.

        A seat's unanswered commands, inputs and steps are sent again, and each is applied once. Waiting for any other
        unanswered request raises ConnectionError, since it may or may not have taken effect.
        """
        self._link.close()
        self._connect()
        for seq, request in list(self._asked.items()):
            if "player" in self.welcome and request["type"] in _APPLIED_ONCE and "match" not in request:
                self._link.queue(request)
            else:
                self._answers[seq] = {**self._asked.pop(seq), "type": "lost"}
        self._link.flush(self.timeout)

    def _rejoin(self) -> None:
        """Goes round the cluster's nodes until one lets it in, for up to `timeout`."""
        began, pause = time.monotonic(), FIRST_PAUSE_S
        while True:
            try:
                return self.reconnect()
            except (OSError, RefusedError) as error:
                if not _may_pass(error):
                    raise
                if self.timeout is not None and time.monotonic() - began > self.timeout:
                    raise ConnectionError(f"no node of the cluster lets the client in: {error}") from error
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, LONGEST_PAUSE_S)

    def close(self) -> None:
        self._closed = True
        self._link.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def queue(self, request_type: str, /, **keys: Any) -> int:
        """Holds a request back until the next flush or wait, so that many leave together, and gives its `seq`."""
        request = {**keys, "type": request_type, "seq": self._seq + 1}
        self._link.queue(request)
        self._seq += 1
        self._asked[self._seq] = request
        return self._seq

    def flush(self) -> None:
        try:
            self._link.flush(self.timeout)
        except OSError as error:
            if not self._rejoins_after(error):
                raise
            self._rejoin()

    def _rejoins_after(self, error: OSError) -> bool:
        return bool(self._patience()) and not self._closed and not isinstance(error, TimeoutError)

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

    def _listen(self) -> Map:
        """The next message from a node of a cluster. One that does not even answer a ping is lost."""
        deadline = math.inf if self.timeout is None else time.monotonic() + self.timeout
        pinged = False
        while (left := deadline - time.monotonic()) > 0:
            wait = self._patience() - PING_AFTER_S if pinged else PING_AFTER_S
            try:
                message = self._link.receive(min(wait, left))
            except TimeoutError:
                if pinged and wait < left:
                    raise ConnectionError(f"{self._link.address} does not answer") from None
                self._link.queue({"type": "ping", "seq": 0})
                pinged = True
                continue
            if message.get("moved"):
                raise ConnectionError(message["message"])
            if message["type"] == "snapshot" or message.get("seq") != 0:
                return message
            pinged = False
        raise TimeoutError("timed out")

    def _take_message(self) -> None:
        try:
            message = self._listen() if self._patience() else self._link.receive(self.timeout)
        except OSError as error:
            if not self._rejoins_after(error):
                raise
            self._rejoin()
            return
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
