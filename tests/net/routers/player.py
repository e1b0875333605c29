"""One peer in a process of its own, at 60 frames a second. It prints its news as lines of JSON.

A guest reads the host's address from its input. A host ends the match when it reads a line there.
"""

import json
import select
import sys
import time

from net.support.games import start

from tiptap_actors.net import Guest, Host, InternetLink, Servers, Udp

UDP_PORT = 7777


def tell(**news):
    print(json.dumps(news), flush=True)


def play(peer, invitation=None):
    began, told = time.monotonic(), {}
    while peer.status != "ended":
        for notice in peer.frame(int(time.monotonic() * 5)).notices:
            tell(notice=str(notice))
        now = {"status": peer.status}
        if peer.timeline:
            now["second"] = peer.timeline.confirmed_tick // 60
        if invitation and invitation.code:
            now |= {"code": invitation.code, "invitation": str(invitation)}
        for name, value in now.items():
            if told.get(name) != value:
                tell(**{name: value}, after=time.monotonic() - began)
        told = now
        if isinstance(peer, Host) and select.select([sys.stdin], [], [], 0)[0]:
            peer.close()
        time.sleep(1 / 60)
    checksum = int(peer.replay().checksums()[-1]) if peer.timeline else None
    tell(reason=peer.reason, checksum=checksum)


def main(role, servers, reconnect):
    if servers == "udp" and role == "host":
        return play(Host(start, Udp(("0.0.0.0", UDP_PORT))))
    if servers == "udp":
        tell(ready=True)
        return play(Guest(start, Udp(), (input(), UDP_PORT)))
    link = InternetLink(Servers.parse(servers))
    if role == "host":
        return play(Host(start, link), link.invite())
    tell(ready=True)
    return play(Guest(start, link, input(), reconnect=float(reconnect)))


if __name__ == "__main__":
    main(*sys.argv[1:])
