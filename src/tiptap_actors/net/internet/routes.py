"""A route carries packets between the two ends of a tunnel. This module wraps aioice to find one.

Each end lists its *candidates*: the addresses of its machine, the public address that the STUN
server sees, and one on the relay. It sends them to the other end as an offer. Then both try every
pair of them at once, which also makes each router let the other end's packets in. This procedure is
the standard called ICE, and finding one's own candidates is called *gathering*.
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
# second, because the first came before the other end's router was ready for it. So the other end's
# addresses on the relay are tried only after this long.
_DIRECT_HEAD_START_SECONDS = 0.7
_COMPONENT = 1  # ICE numbers the streams of a connection from 1, and a route has only one

_Token = Annotated[str, Meta(pattern="^[a-zA-Z0-9+/]{1,256}$")]


class Candidate(msgspec.Struct, frozen=True, array_like=True):
    """One address at which an end may be reached. The fields are those of ICE.

    `kind` is "host" for an address of the machine itself, "srflx" for the public one that the STUN
    server sees, and "relay" for one on the relay.
    """

    kind: Literal["host", "srflx", "relay"]
    address: str
    port: Annotated[int, Meta(ge=1, le=65535)]
    priority: Annotated[int, Meta(ge=0, lt=1 << 32)]
    foundation: _Token

    def __post_init__(self) -> None:
        # This raises unless the address is numeric. Given a name, aioice would ask the whole local
        # network for its address, by mDNS.
        ipaddress.ip_address(self.address)


class Offer(msgspec.Struct, frozen=True, array_like=True, tag="offer"):
    """The mailbox message that says how to reach one end.

    It is only of use together with the other end's offer of the same `attempt`. `username` and
    `password` are made up by aioice, which signs its trial packets with them.
    """

    attempt: Annotated[int, Meta(ge=1, lt=1 << 32)]
    username: _Token
    password: _Token
    candidates: Annotated[list[Candidate], Meta(max_length=_MAX_CANDIDATES)]


class Route(aioice.Connection):
    """One attempt at a route, and then the route itself if the attempt succeeds.

    It begins to gather at once, and waits `gathering_seconds` at most for the STUN server and
    relay.
    """

    def __init__(self, servers: Servers, is_host: bool, gathering_seconds: float) -> None:
        user, password = servers.login or (None, None)
        super().__init__(
            ice_controlling=is_host,  # exactly one end must choose the pair of addresses
            stun_server=servers.stun or servers.turn,  # a relay also answers as a STUN server
            turn_server=servers.turn,
            turn_username=user,
            turn_password=password,
        )
        self._gathering_seconds = gathering_seconds
        self._gathering = asyncio.create_task(self.gather_candidates())

    @property
    def is_relayed(self) -> bool:
        """Whether the pair of candidates in use has an address on the relay."""
        return any(
            "relay" in (pair.local_candidate.type, pair.remote_candidate.type)
            for pair in self.get_statistics()
            if pair.selected
        )

    async def make_offer(self, attempt: int) -> Offer:
        """Wait for gathering to end, and return this end's offer."""
        await asyncio.shield(self._gathering)  # it must go on if this attempt is cancelled
        candidates = []
        # A machine with too many candidates leaves out some of its own addresses, which come first.
        for local in self.local_candidates[-_MAX_CANDIDATES:]:
            fields = [local.type, local.host, local.port, local.priority, local.foundation]
            candidates.append(msgspec.convert(fields, Candidate))
        return Offer(attempt, self.local_username, self.local_password, candidates)

    async def connect_to(self, offer: Offer) -> None:
        """Try the other end's candidates until one works. The caller must limit the time."""
        self.remote_username = offer.username
        self.remote_password = offer.password
        direct = [candidate for candidate in offer.candidates if candidate.kind != "relay"]
        relayed = [candidate for candidate in offer.candidates if candidate.kind == "relay"]

        await self._add_candidates(direct)
        adding_relayed = asyncio.create_task(self._add_candidates_later(relayed))
        try:
            await self.connect()
        finally:
            adding_relayed.cancel()

    async def discard(self) -> None:
        """Close the route. Gathering ends first, or its place on the relay would never be freed."""
        await self._gathering
        await self.close()

    async def get_component_candidates(
        self, component: int, addresses: list[str], timeout: float = 0
    ) -> list[aioice.Candidate]:
        """Gather as aioice does, but with this route's own limit on the time.

        aioice would wait five seconds whenever one address, such as a VPN's, gets no answer.
        """
        seconds = self._gathering_seconds
        return await super().get_component_candidates(component, addresses, seconds)  # type: ignore[arg-type]

    async def _add_candidates_later(self, candidates: list[Candidate]) -> None:
        """Add candidates once the direct ones have had their head start."""
        await asyncio.sleep(_DIRECT_HEAD_START_SECONDS)
        await self._add_candidates(candidates)

    async def _add_candidates(self, candidates: list[Candidate]) -> None:
        """Give aioice some of the other end's candidates to try."""
        for candidate in candidates:
            remote = aioice.Candidate(
                foundation=candidate.foundation,
                component=_COMPONENT,
                transport="udp",
                priority=candidate.priority,
                host=candidate.address,
                port=candidate.port,
                type=candidate.kind,
            )
            await self.add_remote_candidate(remote)
