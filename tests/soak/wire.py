"""One client's connection, over any transport, which checks all that it is sent."""

import asyncio
import contextlib
import os
import ssl
from collections.abc import AsyncIterator
from typing import Any

import msgpack
from orrery.packed import Decoder

from soak.proxy import Proxy

Message = dict[str, Any]

TRANSPORTS = ("tcp", "websocket", "tcp+tls", "websocket+tls")
PATIENCE_S = 60
UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
BINARY, CLOSE = 2, 8


class FaultError(Exception):
    """The daemon broke a promise."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise FaultError(fault)


class Wire:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, websocket: bool) -> None:
        self.reader, self.writer, self.websocket = reader, writer, websocket
        self.decoder: Decoder | None = None
        self.unanswered: dict[int, asyncio.Future[Message]] = {}
        self.seq = self.tick = self.epoch = self.snapshots = 0
        self.last_error: Message = {}  # of those that answer no request

    def framed(self, message: Message) -> bytes:
        payload: bytes = msgpack.packb(message)
        if not self.websocket:
            return len(payload).to_bytes(4, "big") + payload
        mask, size = os.urandom(4), len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2, "big")
        return bytes([0x80 | BINARY]) + length + mask + bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))

    async def _payload(self) -> bytes:
        read = self.reader.readexactly
        if not self.websocket:
            return await read(int.from_bytes(await read(4), "big"))
        while True:
            first, size = await read(2)
            payload = await read(size if size < 126 else int.from_bytes(await read(2 if size == 126 else 8), "big"))
            if first & 0xF == BINARY:
                return payload
            if first & 0xF == CLOSE:
                raise EOFError

    async def greet(self, hello: Message) -> Message:
        """The welcome, or an error."""
        self.writer.write(self.framed({"type": "hello", "protocol": 1, **hello}))
        answer: Message = msgpack.unpackb(await asyncio.wait_for(self._payload(), PATIENCE_S))
        self.seq, self.epoch = answer.get("seq", 0), answer.get("epoch", 0)
        return answer

    def send(self, request: Message) -> "asyncio.Future[Message]":
        self.seq += 1
        self.writer.write(self.framed({**request, "seq": self.seq}))
        return self.unanswered.setdefault(self.seq, asyncio.get_running_loop().create_future())

    async def ask(self, request_type: str, **keys: Any) -> Message:
        answer = await asyncio.wait_for(self.send({"type": request_type, **keys}), PATIENCE_S)
        require(answer["type"] == "ack", f"{request_type} {keys} got {answer}")
        return answer

    async def listen(self) -> None:
        """Until the connection ends."""
        with contextlib.suppress(EOFError, ConnectionError, ssl.SSLError):
            while True:
                self._take(msgpack.unpackb(await self._payload()))

    def _take(self, message: Message) -> None:
        if message["type"] == "status" and message["epoch"] != self.epoch:
            self.epoch, self.tick = message["epoch"], 0
        elif message["type"] == "snapshot" and "match" not in message:
            require(message["tick"] >= self.tick, f"tick {message['tick']} came after {self.tick}")
            self.tick = message["tick"]
            self.snapshots += 1
            if self.decoder and "blocks" in message:
                self.decoder.decode(message)
        elif message["type"] == "error" and "seq" not in message:
            self.last_error = message
        elif message["type"] in ("ack", "error"):
            require(message["seq"] in self.unanswered, f"this answers nothing that is waiting: {message}")
            self.unanswered.pop(message["seq"]).set_result(message)


@contextlib.asynccontextmanager
async def connected(proxy: Proxy, port: int, transport: str, tls: ssl.SSLContext) -> AsyncIterator[Wire]:
    """At the end, the connection is reset or closed with no word, whatever is still on its way."""
    writer = None
    try:
        await proxy.connect(port)
        secure: dict[str, Any] = {"ssl": tls, "server_hostname": "localhost"} if "tls" in transport else {}
        reader, writer = await asyncio.open_connection(sock=proxy.near, **secure)
        if "websocket" in transport:
            writer.write(UPGRADE)
            require((await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 101"), "an upgrade was refused")
        yield Wire(reader, writer, "websocket" in transport)
    finally:
        await proxy.close(reset=proxy.rng.random() < 0.5)
        if writer:
            writer.transport.abort()
