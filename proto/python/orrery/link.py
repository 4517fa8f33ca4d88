"""Messages over one socket."""

import socket
import ssl
from typing import Any

import msgpack

from orrery.packed import MalformedError, Map

HEADER_BYTES = 4


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal():
        raise ValueError(f"the address is {address!r}; expected HOST:PORT")
    return host.strip("[]"), int(port)


def _plain_value(value: Any) -> Any:
    """Lets NumPy's arrays and numbers, and others like them, be sent as they are."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent; expected numbers, strings, lists and dicts")


class Link:
    """Each call that waits takes its timeout, and may be made again after one."""

    def __init__(self, address: str, timeout: float | None, tls: ssl.SSLContext | None) -> None:
        self.address = address
        self._inbox, self._outbox = bytearray(), bytearray()
        self._has_spoken = False
        host, port = split_address(address)
        self._socket = socket.create_connection((host, port), timeout)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if tls:
                self._socket = tls.wrap_socket(self._socket, server_hostname=host)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def queue(self, message: Map) -> None:
        payload: bytes = msgpack.packb(message, default=_plain_value)
        self._outbox += len(payload).to_bytes(HEADER_BYTES, "big") + payload

    def flush(self, timeout: float | None) -> None:
        if self._socket.gettimeout() != timeout:
            self._socket.settimeout(timeout)
        while self._outbox:
            del self._outbox[: self._socket.send(self._outbox)]

    def receive(self, timeout: float | None) -> Map:
        """Sends what is queued first."""
        self.flush(timeout)
        inbox = self._inbox
        while len(inbox) < (end := HEADER_BYTES + int.from_bytes(inbox[:HEADER_BYTES], "big")):
            if not self._has_spoken and inbox[:4] in (b"HTTP", b"SSH-"):
                raise MalformedError(f"{self.address} is not an Orrery daemon")
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionError(f"{self.address} closed the connection")
            inbox += data
        payload = inbox[HEADER_BYTES:end]
        del inbox[:end]
        self._has_spoken = True
        try:
            message = msgpack.unpackb(payload)
        except (ValueError, TypeError) as error:
            raise MalformedError("a message is not msgpack") from error
        if not isinstance(message, dict) or "type" not in message:
            raise MalformedError("a message is not a map with a type")
        return message
