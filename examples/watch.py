#!/usr/bin/python3
"""Print what a running `orrery serve` is doing. Usage: watch.py [HOST:PORT]. Needs the msgpack package."""

import socket
import sys

import msgpack

host, _, port = (sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7700").rpartition(":")
try:
    with socket.create_connection((host.strip("[]"), int(port))) as link, link.makefile("rb") as stream:
        hello = msgpack.packb({"type": "hello", "protocol": 1, "role": "viewer", "encoding": "plain", "rate": 2})
        link.sendall(len(hello).to_bytes(4, "big") + hello)
        while header := stream.read(4):
            message = msgpack.unpackb(stream.read(int.from_bytes(header, "big")))
            if message["type"] != "snapshot":
                print(message)
                continue
            print(
                f"tick {message['tick']}: {len(message['bodies'])} bodies, {len(message['events'])} events", flush=True
            )
            for body in [body for body in message["bodies"] if "name" in body][:12]:
                print("  {:<14} {:7.2f} {:7.2f} {:7.2f}".format(body["name"], *body["position"]))
except (OSError, ValueError) as error:
    sys.exit(f"{host}:{port}: {error}; is `orrery serve` running there?")
except KeyboardInterrupt:
    pass
