"""A route carries packets between the two ends of a tunnel. This module wraps aioice to find one.

Each end lists its *candidates*: the addresses of its machine, the public address that the STUN
server sees, and one on the relay. It sends them to the other end as an offer. Then both try every
pair of them at once, which also makes each router let the other end's packets in.
"""

import asyncio
import ipaddress
from typing import Annotated, Literal

import aioice
import msgspec
from msgspec import Meta

from tiptap_actors.net.internet.servers import Servers

_MAX_CANDIDATES = 64
# aioice keeps the first pair that works. A direct one often needs its second try, after half a
# second, because the first came before the other end's router was ready for it.
_DIRECT_HEAD_START_SECONDS = 0.7

_Token = Annotated[str, Meta(pattern="^[a-zA-Z0-9+/]{1,256}$")]


class Candidate(msgspec.Struct, frozen=True, array_like=True):
    kind: Literal["host", "srflx", "relay"]
    address: str
    port: Annotated[int, Meta(ge=1, le=65535)]
    priority: Annotated[int, Meta(ge=0, lt=1 << 32)]
    foundation: _Token

    def __post_init__(self) -> None:
        # Given a name, aioice would ask the whole local network for its address, by mDNS.
        ipaddress.ip_address(self.address)


class Offer(msgspec.Struct, frozen=True, array_like=True, tag="offer"):
    """How to reach one end. It is only of use with the other end's offer of the same `attempt`."""

    attempt: Annotated[int, Meta(ge=1, lt=1 << 32)]
    username: _Token
    password: _Token
    candidates: Annotated[list[Candidate], Meta(max_length=_MAX_CANDIDATES)]


class Route(aioice.Connection):
    """One attempt at a route. It waits `patience` seconds at most for the STUN server and relay."""

    def __init__(self, servers: Servers, is_host: bool, patience: float) -> None:
        user, password = servers.login or (None, None)
        super().__init__(
            ice_controlling=is_host,
            stun_server=servers.stun or servers.turn,
            turn_server=servers.turn,
            turn_username=user,
            turn_password=password,
        )
        self._patience = patience
        self._gathering = asyncio.create_task(self.gather_candidates())

    @property
    def is_relayed(self) -> bool:
        return any(
            "relay" in (pair.local_candidate.type, pair.remote_candidate.type)
            for pair in self.get_statistics()
            if pair.selected
        )

    async def make_offer(self, attempt: int) -> Offer:
        await asyncio.shield(self._gathering)
        # A machine with too many addresses leaves out its own, which come first.
        candidates = [
            msgspec.convert(
                [each.type, each.host, each.port, each.priority, each.foundation], Candidate
            )
            for each in self.local_candidates[-_MAX_CANDIDATES:]
        ]
        return Offer(attempt, self.local_username, self.local_password, candidates)

    async def follow(self, offer: Offer) -> None:
        """Try the other end's candidates until one works. The caller must limit the time."""
        self.remote_username = offer.username
        self.remote_password = offer.password
        await self._add([each for each in offer.candidates if each.kind != "relay"])
        relaying = asyncio.create_task(self._add_relays_later(offer))
        try:
            await self.connect()
        finally:
            relaying.cancel()

    async def discard(self) -> None:
        """Close the route. Gathering ends first, or its place on the relay would never be freed."""
        await self._gathering
        await self.close()

    async def get_component_candidates(
        self, component: int, addresses: list[str], timeout: float = 0
    ) -> list[aioice.Candidate]:
        """aioice would wait five seconds whenever one address, such as a VPN's, gets no answer."""
        patience = self._patience
        return await super().get_component_candidates(component, addresses, patience)  # type: ignore[arg-type]

    async def _add_relays_later(self, offer: Offer) -> None:
        await asyncio.sleep(_DIRECT_HEAD_START_SECONDS)
        await self._add([each for each in offer.candidates if each.kind == "relay"])

    async def _add(self, candidates: list[Candidate]) -> None:
        for each in candidates:
            await self.add_remote_candidate(
                aioice.Candidate(
                    each.foundation, 1, "udp", each.priority, each.address, each.port, each.kind
                )
            )
