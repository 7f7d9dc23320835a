"""Mirror a wing into an official MemPalace: drawers, facts and their endings, the diary and tunnels.

What should be there is compared with what has been sent. Each delivery is noted before it is made and again after,
and is safe to make twice, so a kill at any moment loses and doubles nothing.
"""

from phasemem.memory.exchange.mirror.delivery import Mirrored, connect, deliver, waiting
from phasemem.memory.exchange.mirror.parcels import IMPORTED_FACTS, OURS, is_ours

__all__ = ["IMPORTED_FACTS", "OURS", "Mirrored", "connect", "deliver", "is_ours", "waiting"]
