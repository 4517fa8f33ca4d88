"""A bad network between one client and the daemon: it delays and splits bytes, stalls, and breaks."""

import asyncio
import contextlib
import random
import socket
import struct

SMALL_BUFFER_BYTES = 4096  # so that a stall soon reaches the daemon
PIECES_IN_FLIGHT = 64


class Proxy:
    """The client talks to `near`. While `flowing` is clear, nothing is taken from the daemon."""

    def __init__(self, rng: random.Random, delay_s: float) -> None:
        self.rng, self.delay_s = rng, delay_s
        self.near, self._inner = socket.socketpair()
        self._far = socket.socket()
        self._far.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SMALL_BUFFER_BYTES)
        self._far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._far.setblocking(False)
        self._inner.setblocking(False)
        self.flowing = asyncio.Event()
        self.flowing.set()
        self._tasks: list[asyncio.Task[None]] = []

    async def connect(self, port: int) -> None:
        await asyncio.get_running_loop().sock_connect(self._far, ("127.0.0.1", port))
        for source, sink in ((self._inner, self._far), (self._far, self._inner)):
            line: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(PIECES_IN_FLIGHT)
            self._tasks += [asyncio.create_task(self._take(source, line)), asyncio.create_task(self._give(line, sink))]

    async def _take(self, source: socket.socket, line: "asyncio.Queue[tuple[float, bytes]]") -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(ConnectionError):
            while data := await loop.sock_recv(source, 1 << 16):
                await line.put((loop.time() + self.delay_s * self.rng.uniform(0.5, 1.5), data))
                if source is self._far:
                    await self.flowing.wait()
        await line.put((0, b""))

    async def _give(self, line: "asyncio.Queue[tuple[float, bytes]]", sink: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):
            while (piece := await line.get())[1]:
                due, data = piece
                await asyncio.sleep(due - loop.time())
                if sink is self._far and self.rng.random() < 0.2:
                    cut = self.rng.randrange(len(data))
                    await loop.sock_sendall(sink, data[:cut])
                    await asyncio.sleep(0.002)
                    data = data[cut:]
                await loop.sock_sendall(sink, data)
            sink.shutdown(socket.SHUT_WR)

    async def close(self, *, reset: bool) -> None:
        """What is still on its way is lost."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._far.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        self._far.close()
        self._inner.close()
