"""`make cluster`: three NATS servers and three nodes on loopback, until Ctrl-C. Arguments go to each node."""

import contextlib
import signal
import sys

from fleet import Fleet


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Fleet() as fleet, contextlib.suppress(KeyboardInterrupt):
        fleet.start_nats(3)
        fleet.start_nodes(3, *(sys.argv[1:] or ["demo"]), ports=[7701, 7702, 7703])
        for server in fleet.nats:
            print(f"{server.name}  process {server.process.pid:<8}nats://{server.address}")
        for node in fleet.nodes:
            print(f"{node.name}  process {node.process.pid:<8}http://{node.address}/")
        print(f"Their logs are in {fleet.folder}. Ctrl-C stops them all, and deletes that.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
