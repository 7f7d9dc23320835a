"""Tunnels between wings in MemPalace."""

from collections.abc import Iterator
from functools import partial

from phasemem.kinds import room_of
from phasemem.memory.curator import tunnels
from phasemem.memory.exchange.mirror.parcels import OURS, Parcel
from phasemem.memory.history.knowledge import Knowledge
from phasemem.memory.wing.workspace import Workspace
from phasemem.mempalace.client import MemPalace, name
from phasemem.model import make_id


class TunnelCourier:
    def __init__(self, space: Workspace, client: MemPalace, wing: str) -> None:
        self._space = space
        self._client = client
        self._wing = wing

    def parcels(self, view: Knowledge) -> Iterator[Parcel]:
        if not self._space.reads_other_wings:
            return
        # MemPalace keeps one tunnel for each pair of rooms, so the last label for a pair stands.
        labels = {}
        for tunnel in tunnels.listed(self._space, view):
            # The room is that of the item's drawer: a problem's drawer is its SUMMARY.
            our_room, their_room = (name(room_of(item.artifact, item.room)) for item in tunnel.evidence)
            labels[our_room, name(tunnel.wing), their_room] = tunnel.label
        for (our_room, their_wing, their_room), label in labels.items():
            # The label ends in this, by which the tunnel is found again to be withdrawn.
            mark = f"({OURS} {make_id(self._wing, our_room, their_wing, their_room)})"
            create = partial(
                self._client.call,
                "create_tunnel",
                source_wing=self._wing,
                source_room=our_room,
                target_wing=their_wing,
                target_room=their_room,
                label=f"{label} {mark}",
            )
            yield Parcel(f"tunnel:{mark}", make_id(label), [self._wing, mark], create)

    def withdraw(self, kind: str, handle: list[str]) -> None:
        wing, mark = handle
        for tunnel in self._client.call("list_tunnels", wing=wing) or ():
            if tunnel.get("label", "").endswith(mark):
                self._client.call("delete_tunnel", tunnel_id=tunnel["id"])
