"""The ECPIX-5's DDR3 and its controller, for the board and for its simulation."""

from copy import copy
from typing import Any

from litedram.core.controller import ControllerSettings
from litedram.core.refresher import Refresher
from litedram.modules import MT41K256M16
from litex.gen import LiteXModule
from litex.soc.interconnect import stream

REFRESH_NS = 260  # tRFC of a 4 Gbit DDR3 part


class Dram(MT41K256M16):  # type: ignore[misc]
    """LiteDRAM gives a refresh 208 clocks, which is tRFC at 800 MHz. At 150 MHz they are a sixth of all time."""

    def __init__(self, system_hz: float) -> None:
        timings = copy(MT41K256M16.speedgrade_timings["default"])
        timings.tRFC = (None, REFRESH_NS)
        self.speedgrade_timings = {"default": timings}
        super().__init__(system_hz, "1:2")


class RegisteredRefresher(LiteXModule):  # type: ignore[misc]
    """LiteDRAM's refresher, a cycle later. Its timers would otherwise start the controller's longest path."""

    def __init__(self, settings: ControllerSettings, **options: float) -> None:
        self.refresher = Refresher(settings, **options)
        early = self.refresher.cmd
        self.cmd = stream.Endpoint(early.description)
        self.sync += early.connect(self.cmd, omit={"ready"})
        self.comb += early.ready.eq(self.cmd.ready)


def dram_settings(system_hz: float) -> dict[str, Any]:
    """Arguments for add_sdram."""
    return {"module": Dram(system_hz), "controller_settings": ControllerSettings(refresh_cls=RegisteredRefresher)}
