"""The ECPIX-5's DDR3 and its controller, for the board and for its simulation."""

from copy import copy
from typing import Any

from litedram.core.controller import ControllerSettings
from litedram.core.refresher import Refresher
from litedram.modules import MT41K256M16
from litex.gen import LiteXModule
from litex.soc.interconnect import stream

# The logic is the same for every system clock between these: only the PLL's dividers differ.
SLOWEST_HZ, FASTEST_HZ = 60e6, 75e6

REFRESH_NS = 260  # tRFC of a 4 Gbit DDR3 part


class Dram(MT41K256M16):  # type: ignore[misc]
    """LiteDRAM gives a refresh 208 clocks, which is tRFC at 800 MHz. At 150 MHz they are a sixth of all time."""

    def __init__(self) -> None:
        timings = copy(MT41K256M16.speedgrade_timings["default"])
        timings.tRFC = (None, REFRESH_NS)
        self.speedgrade_timings = {"default": timings}
        super().__init__(FASTEST_HZ, "1:2")
        # The time between refreshes is the only one that has a maximum.
        self.timing_settings.tREFI = int(self.get("tREFI").ns * 1e-9 * SLOWEST_HZ)


class RegisteredRefresher(LiteXModule):  # type: ignore[misc]
    """LiteDRAM's refresher, a cycle later. Its timers would otherwise start the controller's longest path."""

    def __init__(self, settings: ControllerSettings, **options: float) -> None:
        self.refresher = Refresher(settings, **options)
        early = self.refresher.cmd
        self.cmd = stream.Endpoint(early.description)
        self.sync += early.connect(self.cmd, omit={"ready"})
        self.comb += early.ready.eq(self.cmd.ready)


def dram_settings() -> dict[str, Any]:
    """Arguments for add_sdram. Looking ahead for a precharge is a long path, and seldom helps."""
    controller = ControllerSettings(refresh_cls=RegisteredRefresher, with_auto_precharge=False)
    return {"module": Dram(), "controller_settings": controller}
