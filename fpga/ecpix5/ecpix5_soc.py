"""Writes the SoC for the ECPIX-5 85F: its Verilog, its pins and the BIOS that initialises its memory."""

import argparse
import logging
from ipaddress import IPv4Interface
from typing import Any

from ecpix5_dram import dram_settings
from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from litex.gen import LiteXModule
from litex.soc.cores.clock import ECP5PLL
from litex.soc.integration.builder import Builder
from litex.soc.interconnect.csr import CSRStorage
from litex_boards.targets.lambdaconcept_ecpix5 import BaseSoC
from migen import ClockDomain, If
from twistor_core import add_twistor
from twistor_link import add_twistor_link


class MemoryState(LiteXModule):  # type: ignore[misc]
    """Under the name ddrctrl, the BIOS reports here when it has trained and tested the memory."""

    def __init__(self) -> None:
        self.init_done = CSRStorage(name="init_done")
        self.init_error = CSRStorage(name="init_error")


class SoC(BaseSoC):  # type: ignore[misc]
    def __init__(self, system_hz: float, core_hz: float, address: IPv4Interface) -> None:
        # Block RAM is scarce, so there is no cache, and the ROM shrinks to the BIOS.
        BaseSoC.__init__(
            self,
            sys_clk_freq=system_hz,
            cpu_type="serv",
            integrated_rom_size=0x8000,
            integrated_sram_size=0x1000,
            l2_size=0,
            with_led_chaser=False,
        )
        for option in ("BIOS_NO_BOOT", "BIOS_NO_CRC", "BIOS_NO_PROMPT"):
            self.add_config(option)
        self.add_constant("MEMTEST_DATA_SIZE", 1 << 16)  # SERV takes about 50 cycles for an instruction

        self.cd_fast = ClockDomain("fast", reset_less=True)
        self.core_pll = ECP5PLL()
        self.core_pll.register_clkin(self.crg.cd_por.clk, 100e6)
        self.core_pll.create_clkout(self.cd_fast, core_hz, margin=0, with_reset=False)
        # The core is reset only while its clock runs.
        self.comb += If(~self.core_pll.locked, self.crg.rst.eq(1))
        core = add_twistor(self, self.cd_fast.clk)

        self.ethphy = LiteEthPHYRGMII(self.platform.request("eth_clocks"), self.platform.request("eth"), rx_delay=0)
        link = add_twistor_link(self, core, self.ethphy, address)
        self.ddrctrl = MemoryState()
        self.comb += link.enable.eq(self.ddrctrl.init_done.storage & ~self.ddrctrl.init_error.storage)

    def add_sdram(self, name: str, **settings: Any) -> None:
        """BaseSoC calls this with LiteDRAM's defaults."""
        super().add_sdram(name, **settings | dram_settings(self.sys_clk_freq))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("system_mhz", type=float)
    parser.add_argument("core_mhz", type=float)
    parser.add_argument("address", type=IPv4Interface)
    arguments = parser.parse_args()
    logging.disable(logging.INFO)
    soc = SoC(arguments.system_mhz * 1e6, arguments.core_mhz * 1e6, arguments.address)
    builder = Builder(soc, output_dir=arguments.folder, bios_console="disable", bios_lto=True)
    builder.build(build_name="ecpix5", run=False)


if __name__ == "__main__":
    main()
