"""Those who use the daemon: hosts, who start, disturb and end matches, and the guests who join them."""

import asyncio
import contextlib
import random
from collections import Counter
from collections.abc import AsyncIterator, Coroutine
from dataclasses import dataclass, field
from typing import Any

from orrery.packed import Decoder

from soak.daemon import HELLO_TIMEOUT_S, Daemon
from soak.proxy import Proxy
from soak.verdict import Promise
from soak.wire import PATIENCE_S, TRANSPORTS, Message, Wire, connected, require

SCENES = ("yard.json", "yard.json", "guards", "potential", "shooter", "fighter", "race")  # the last three have rules
ROLES, ENCODINGS = ("viewer", "player", "admin"), ("plain", "packed")
FATES = ("leaves", "leaves", "vanishes", "stalls and recovers", "stalls and vanishes", "breaks off mid-message")
INTERESTS: tuple[Message, ...] = ({}, {"follow": 2}, {"region": {"min": [-3, -3, -3], "max": [3, 3, 3]}})
# All that a guest may be told, since its match may end, start again or fill up at any moment.
EXPECTED_ERRORS = {"ended", "not_found", "forbidden", "conflict", "replaced", "kicked", "limit"}


@dataclass
class Match:
    name: str
    lockstep: bool
    episodes: list[Promise] = field(default_factory=lambda: [Promise()])


@dataclass
class Crowd:
    daemon: Daemon
    rng: random.Random
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    live: list[Match] = field(default_factory=list)
    unverified: list[Match] = field(default_factory=list)
    disk_is_full: bool = False

    async def attempt(self, what: str, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as error:
            self.faults.append(f"{what}: {error!r}")
            print(self.faults[-1], flush=True)

    @contextlib.asynccontextmanager
    async def admin(self) -> AsyncIterator[Wire]:
        """A well-behaved connection in the lobby."""
        async with connected(Proxy(self.rng, 0.005), self.daemon.port, "tcp", self.daemon.tls) as wire:
            await wire.greet({"role": "admin", "lobby": True})
            listening = asyncio.create_task(wire.listen())
            try:
                yield wire
            finally:
                await finish(listening)

    async def create(self, admin: Wire, scene: str, lockstep: bool) -> Match:
        self.counts["matches"] += 1
        self.counts[f"matches of {scene}"] += 1
        match = Match(f"m{self.counts['matches']}", lockstep, [Promise(met_full_disk=self.disk_is_full)])
        self.live.append(match)
        await admin.ask("create", scene=scene, match=match.name, lockstep=lockstep, seed=self.rng.randrange(1000))
        return match

    async def end(self, admin: Wire, match: Match) -> None:
        match.episodes[-1].last_tick = (await admin.ask("end", match=match.name))["tick"]
        await asyncio.sleep(1)  # a disk that fills before the file is closed still counts
        self.live.remove(match)
        self.unverified.append(match)

    async def drop_a_ball(self, admin: Wire, match: Match) -> None:
        ball = {"sphere": 0.3, "position": [self.rng.uniform(-3, 3), 3, self.rng.uniform(-3, 3)], "lifetime": 4}
        ball |= {"name": f"ball {admin.seq} of {id(admin)}", "props": {"text": "x" * self.rng.randrange(2000)}}
        spawn = {"do": "spawn", "def": ball}
        if match.lockstep:
            request = {"type": "step", "ticks": self.rng.randrange(1, 30), "commands": [spawn], "bodies": []}
        else:
            request = {"type": "command", **spawn}
        answer = await asyncio.wait_for(admin.send({**request, "match": match.name}), PATIENCE_S)
        require(answer["type"] == "ack" or answer["code"] == "ended", f"a spawn got {answer}")
        if answer["type"] == "ack" and answer.get("durable", True):
            match.episodes[-1].durable_tick = answer["tick"]
        self.counts["acks that were not durable"] += not answer.get("durable", True)

    async def host(self, until: float) -> None:
        """One match, from its start to its end."""
        loop, rng = asyncio.get_running_loop(), self.rng
        async with self.admin() as admin:
            match = await self.create(admin, rng.choice(SCENES), lockstep=rng.random() < 0.2)
            ends_at = min(until, loop.time() + rng.choice((0, 3, 8, 20, 40)))
            while loop.time() < ends_at:
                await self.drop_a_ball(admin, match)
                await asyncio.sleep(rng.uniform(0.1, 0.8))
                if rng.random() < 0.02:
                    match.episodes.append(Promise(met_full_disk=self.disk_is_full))
                    await admin.ask("reset", match=match.name, bodies=[])
                    self.counts["resets"] += 1
                elif rng.random() < 0.03 and not match.lockstep:
                    await admin.ask("pause", match=match.name)
                    await asyncio.sleep(rng.random())
                    await admin.ask("resume", match=match.name)
                elif rng.random() < 0.03:
                    await asyncio.wait_for(
                        admin.send({"type": "kick", "match": match.name, "player": "ann"}), PATIENCE_S
                    )
            await self.end(admin, match)

    def request_of(self, role: str, match: Match, player: str) -> Message:
        rng = self.rng
        stick = [rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7)]
        requests: list[Message] = [
            {"type": rng.choice(("ping", "list", "stats", "look"))},
            {"type": "inspect", "body": rng.randrange(1, 9)},
            {"type": "overlay", "show": ["contacts", "sleepers", "agents"]},
            {"type": "interest", **rng.choice(INTERESTS)},
        ]
        if role != "viewer":
            requests += [{"type": "query", "queries": [{"origin": [0, 1, 0], "fan": {"rays": 8, "range": 20}}]}]
        if role == "player" and match.lockstep:
            requests += [{"type": "step", "ticks": 3}]
        elif role == "player":
            steer = [{"do": "seek", "target": [4 * stick[0], 0, 4 * stick[1]]}]
            requests += [{"type": "command", "do": "steer", "body": player, "steer": steer}]
            buttons = {rng.choice("abcd"): rng.random() < 0.5}
            requests += [{"type": "input", "data": {"move": stick, "stick": stick, "buttons": buttons}}] * 4
        return rng.choice(requests)

    async def guest(self, until: float) -> None:
        """One visit to a match, by a client of any sort."""
        rng = self.rng
        if not self.live:
            await asyncio.sleep(0.1)
            return
        match, transport = rng.choice(self.live), rng.choice(TRANSPORTS)
        role, encoding = rng.choice(ROLES), rng.choice(ENCODINGS)
        hello: Message = {"match": match.name, "role": role, "encoding": encoding, "rate": rng.choice((2, 5, 10, 20))}
        if role == "player":
            hello |= {"player": rng.choice(("ann", "bob", f"p{self.counts['guests']}")), "team": "red"}
        proxy = Proxy(rng, rng.choice((0, 0.02, 0.15)))
        async with connected(proxy, self.daemon.port, transport, self.daemon.tls) as wire:
            if rng.random() < 0.01 and asyncio.get_running_loop().time() + HELLO_TIMEOUT_S < until:
                await asyncio.wait_for(wire.listen(), PATIENCE_S)
                self.counts["guests who never said hello"] += 1
                return
            welcome = await wire.greet(hello)
            if welcome["type"] != "welcome":
                require(welcome["code"] in EXPECTED_ERRORS, f"{hello} got {welcome}")
                return
            self.counts.update(("guests", f"{role}, {transport}, {encoding}"))
            wire.decoder = Decoder() if rng.random() < 0.3 else None  # it is too slow for all of them
            listening = asyncio.create_task(wire.listen())
            try:
                await self.visit(wire, proxy, listening, (role, match, hello.get("player", "")))
            finally:
                await finish(listening)
                self.counts["snapshots"] += wire.snapshots

    async def visit(self, wire: Wire, proxy: Proxy, listening: asyncio.Task[None], who: tuple[str, Match, str]) -> None:
        rng, fate, answers = self.rng, self.rng.choice(FATES), []
        for _ in range(rng.randrange(12)):
            if not listening.done():
                answers.append(wire.send(self.request_of(*who)))
                await asyncio.sleep(rng.uniform(0, 0.4))
        if listening.done():
            fate = "is closed by the daemon"
        if fate.startswith("stalls"):
            proxy.flowing.clear()
            await asyncio.sleep(rng.uniform(1, 8))
        if fate == "breaks off mid-message":
            wire.writer.write(wire.framed({"type": "ping", "seq": wire.seq + 1})[:-3])
            await asyncio.sleep(2 * proxy.delay_s + 0.01)
        if fate in ("leaves", "stalls and recovers"):
            proxy.flowing.set()
            all_answered = asyncio.gather(wire.send({"type": "ping"}), *answers)
            await asyncio.wait((all_answered, listening), timeout=PATIENCE_S, return_when=asyncio.FIRST_COMPLETED)
            require(listening.done() or all_answered.done(), f"{who}: {len(wire.unanswered)} requests got no answer")
        self.counts[f"a guest {fate}"] += 1
        self.counts["requests"] += len(answers)
        for answer in [wire.last_error] + [answer.result() for answer in answers if answer.done()]:
            require(answer.get("type") != "error" or answer["code"] in EXPECTED_ERRORS, f"{who} got {answer}")

    def unreached(self) -> list[str]:
        sorts = [f"{role}, {way}, {encoding}" for role in ROLES for way in TRANSPORTS for encoding in ENCODINGS]
        wanted = [*sorts, *(f"matches of {scene}" for scene in SCENES), *(f"a guest {fate}" for fate in FATES)]
        return [name for name in (*wanted, "acks that were not durable") if not self.counts[name]]


async def finish(task: asyncio.Task[None]) -> None:
    """Ends it, and raises what it raised."""
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await task
