"""Reading JetStream as any NATS client could, with none of the daemon's code."""

import base64
import json
import socket
from collections import namedtuple

from fleet import until

Slice = namedtuple("Slice", "seq writer episode offset ends_append data")


class JetStream:
    def __init__(self, server):
        self._socket = socket.create_connection(("127.0.0.1", server.port), 3)
        self._lines = self._socket.makefile("rb")
        self._socket.sendall(b'CONNECT {"verbose": false}\r\nSUB answers.* 1\r\n')
        self._asked = 0

    def close(self):
        self._lines.close()
        self._socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _ask_once(self, subject, body):
        """None if there is no answer, or no leader."""
        self._asked += 1
        reply, payload = f"answers.{self._asked}", json.dumps(body)
        self._socket.sendall(f"PUB $JS.API.{subject} {reply} {len(payload)}\r\n{payload}\r\n".encode())
        while True:
            try:
                words = self._lines.readline().decode().split()
            except TimeoutError:
                self._lines = self._socket.makefile("rb")
                return None
            if words[0] == "PING":
                self._socket.sendall(b"PONG\r\n")
            elif words[0] == "MSG":
                answer = json.loads(self._lines.read(int(words[-1]) + 2))
                if words[1] == reply:
                    return None if answer.get("error", {}).get("code") == 503 else answer

    def ask(self, subject, **body):
        return until(lambda: self._ask_once(subject, body), subject)

    def streams(self):
        """Those of matches."""
        return [name for name in self.ask("STREAM.NAMES")["streams"] or [] if not name.startswith("KV_")]

    def cluster_of(self, stream):
        return self.ask(f"STREAM.INFO.{stream}").get("cluster", {})

    def is_whole(self, stream):
        """Whether it has a leader, and every replica is up to date."""
        about = self.cluster_of(stream)
        return "leader" in about and all(each["current"] and not each.get("lag") for each in about.get("replicas", []))

    def slices(self, stream):
        for seq in range(1, self.ask(f"STREAM.INFO.{stream}")["state"]["last_seq"] + 1):
            message = self.ask(f"STREAM.MSG.GET.{stream}", seq=seq)["message"]
            lines = base64.b64decode(message["hdrs"]).decode().splitlines()[1:]
            words = dict(line.split(": ", 1) for line in lines if line)["Orrery-Slice"].split()
            data = base64.b64decode(message.get("data", ""))
            yield Slice(seq, words[1], int(words[2]), int(words[3]), words[4] == "1", data)

    def leases(self):
        keys = self.ask("STREAM.INFO.KV_orrery", subjects_filter="$KV.orrery.node.*")["state"]["subjects"]
        messages = [self.ask("STREAM.MSG.GET.KV_orrery", last_by_subj=key)["message"] for key in keys]
        return [json.loads(base64.b64decode(each["data"])) for each in messages if "data" in each]
