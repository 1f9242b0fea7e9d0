"""Writes the SoC for the ECPIX-5 85F: its Verilog, its pins and the BIOS that initialises its memory."""

import argparse
import logging
from ipaddress import IPv4Interface
from typing import Any

from ecpix5_dram import FASTEST_HZ, SLOWEST_HZ, dram_settings
from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from litex.gen import LiteXModule
from litex.soc.cores.clock import ECP5PLL
from litex.soc.cores.uart import RS232PHY, UART
from litex.soc.integration.builder import Builder
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRStorage
from litex_boards.targets.lambdaconcept_ecpix5 import BaseSoC
from migen import ClockDomain, ClockDomainsRenamer, If
from twistor_core import add_twistor
from twistor_link import add_twistor_link

INIT_HZ = 25e6  # the clock that BaseSoC calls init


class MemoryState(LiteXModule):  # type: ignore[misc]
    """Under the name ddrctrl, the BIOS reports here when it has trained and tested the memory."""

    def __init__(self) -> None:
        self.init_done = CSRStorage(name="init_done")
        self.init_error = CSRStorage(name="init_error")


class RegisteredBus(LiteXModule):  # type: ignore[misc]
    """Keeps the CPU's logic out of the paths to and from the block RAMs and the DRAM."""

    def __init__(self, cpu: wishbone.Interface) -> None:
        self.bus = wishbone.Interface()
        self.comb += self.bus.stb.eq(self.bus.cyc)
        self.sync += [
            cpu.connect(self.bus, keep={"adr", "dat_w", "sel", "we", "dat_r", "ack"}),
            self.bus.cyc.eq(cpu.cyc & ~self.bus.ack & ~cpu.ack),
        ]


class SoC(BaseSoC):  # type: ignore[misc]
    def __init__(self, system_hz: float, core_hz: float, address: IPv4Interface) -> None:
        # Block RAM is scarce, so there is no cache, and the ROM shrinks to the BIOS.
        BaseSoC.__init__(
            self,
            sys_clk_freq=FASTEST_HZ,
            cpu_type="serv",
            integrated_rom_size=0x8000,
            integrated_sram_size=0x1000,
            l2_size=0,
            with_ctrl=False,
            with_led_chaser=False,
            with_uart=False,
        )
        for option in ("BIOS_NO_BOOT", "BIOS_NO_CRC", "BIOS_NO_PROMPT"):
            self.add_config(option)
        self.add_constant("MEMTEST_DATA_SIZE", 1 << 16)  # SERV takes about 50 cycles for an instruction
        for name, cpu in self.bus.masters.items():
            self.submodules += (registered := RegisteredBus(cpu))
            self.bus.masters[name] = registered.bus

        # Only the PLL knows the system's clock, so the serial port counts a fixed one.
        doubled, _, phase, _, is_adjustable = self.crg.pll.clkouts[0]
        self.crg.pll.clkouts[0] = (doubled, 2 * system_hz, phase, 0, is_adjustable)
        self.uart_phy = ClockDomainsRenamer("init")(RS232PHY(self.platform.request("serial"), INIT_HZ, 115_200))
        self.uart = UART(self.uart_phy, tx_fifo_depth=4, rx_fifo_depth=4, phy_cd="init")
        self.add_constant("UART_POLLING")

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
        super().add_sdram(name, **settings | dram_settings())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("system_mhz", type=float)
    parser.add_argument("core_mhz", type=float)
    parser.add_argument("address", type=IPv4Interface)
    arguments = parser.parse_args()
    if not SLOWEST_HZ <= arguments.system_mhz * 1e6 <= FASTEST_HZ:
        parser.error(f"the system's clock must be from {SLOWEST_HZ / 1e6:g} to {FASTEST_HZ / 1e6:g} MHz")
    logging.disable(logging.INFO)
    soc = SoC(arguments.system_mhz * 1e6, arguments.core_mhz * 1e6, arguments.address)
    builder = Builder(soc, output_dir=arguments.folder, bios_console="disable", bios_lto=True)
    builder.build(build_name="ecpix5", run=False)


if __name__ == "__main__":
    main()
