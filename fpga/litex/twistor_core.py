"""The core and the video input as parts of a LiteX SoC. docs/integrate/litex.md shows their use."""

from typing import TypeAlias

from litedram.core.crossbar import LiteDRAMCrossbar
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoC, SoCRegion
from litex.soc.interconnect import stream
from litex.soc.interconnect.axi import AXIInterface, AXILiteArbiter, AXILiteInterface
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourceLevel
from migen import ClockDomain, ClockDomainsRenamer, ClockSignal, Instance, ResetSignal, Signal
from migen.genlib.cdc import MultiReg
from migen.genlib.resetsync import AsyncResetSynchronizer
from twistor_memory import QUEUE_DEPTH, Reader, Registers, Writer

Bus: TypeAlias = AXIInterface | AXILiteInterface

CORE_ADDRESS_BITS = 20
VIDEO_ADDRESS_BITS = 12

MASTER_CHANNELS = ("aw", "w", "ar")
SLAVE_CHANNELS = ("b", "r")
REGISTER_PINS = {"aw": "addr", "w": "data strb", "b": "resp", "ar": "addr", "r": "data resp"}
WRITE_PINS = {"aw": "addr len size burst", "w": "data strb last", "b": "resp"}
READ_PINS = {"ar": "addr len size burst", "r": "data resp last"}


def pins(prefix: str, bus: Bus, fields: dict[str, str]) -> dict[str, Signal]:
    """The arguments of an Instance for its port `prefix`, which is a master's if that starts with m."""
    arguments = {}
    for channel, names in fields.items():
        sends = (channel in MASTER_CHANNELS) == prefix.startswith("m")
        for name in [*names.split(), "valid", "ready"]:
            direction = "o" if sends != (name == "ready") else "i"
            arguments[f"{direction}_{prefix}_{channel}{name}"] = getattr(getattr(bus, channel), name)
    return arguments


def register_pins(bus: AXILiteInterface, address_bits: int) -> dict[str, Signal]:
    addresses = {f"i_s_axil_{channel}addr": getattr(bus, channel).addr[:address_bits] for channel in ("aw", "ar")}
    return pins("s_axil", bus, REGISTER_PINS) | addresses | {"i_s_axil_awprot": 0, "i_s_axil_arprot": 0}


class Crossing(LiteXModule):  # type: ignore[misc]
    """Joins the channels of a bus in sys to those of the core's. The core's clock is fast, so it meets registers."""

    def __init__(self, system: Bus, core: Bus, from_core: tuple[str, ...], depth: int) -> None:
        at_core = ClockDomainsRenamer("twistor")
        for channel in MASTER_CHANNELS + SLAVE_CHANNELS:
            source, sink = getattr(core, channel), getattr(system, channel)
            layout = source.description
            if channel in from_core:
                queue = stream.ClockDomainCrossing(layout, "twistor", "sys", depth)
                stages = [at_core(stream.PipeReady(layout)), queue, Registers(layout)]
            else:
                source, sink = sink, source
                stages = [stream.ClockDomainCrossing(layout, "sys", "twistor", depth), at_core(Registers(layout))]
            self.submodules += [*stages, stream.Pipeline(source, *stages, sink)]


class Twistor(LiteXModule):  # type: ignore[misc]
    """The core on `clock`. All that it shows the SoC is in the domain sys, whose reset is its own."""

    def __init__(self, crossbar: LiteDRAMCrossbar, clock: Signal, sizes: dict[str, int]) -> None:
        self.cd_twistor = ClockDomain("twistor")
        self.comb += self.cd_twistor.clk.eq(clock)
        self.specials += AsyncResetSynchronizer(self.cd_twistor, ResetSignal("sys"))

        self.hosts: list[AXILiteInterface] = []
        self.shared, registers = AXILiteInterface(), AXILiteInterface()
        self.register_crossing = Crossing(self.shared, registers, from_core=SLAVE_CHANNELS, depth=4)
        memory, master = AXIInterface(data_width=64), AXIInterface(data_width=64)
        self.memory_crossing = Crossing(memory, master, from_core=MASTER_CHANNELS, depth=QUEUE_DEPTH)
        self.writer, self.reader = Writer(memory, crossbar), Reader(memory, crossbar)

        self.ev = EventManager()
        self.ev.done = EventSourceLevel(name="done")
        self.ev.finalize()
        irq, steady_irq, reset_n = Signal(), Signal(), Signal()
        self.sync.twistor += [steady_irq.eq(irq), reset_n.eq(1)]
        self.specials += MultiReg(steady_irq, self.ev.done.trigger)

        self.specials += Instance(
            "twistor",
            **{f"p_{name}": Instance.PreformattedParam(str(value)) for name, value in sizes.items()},
            i_aclk=ClockSignal("twistor"),
            i_aresetn=reset_n,
            o_irq=irq,
            i_m_axi_bid=0,
            i_m_axi_rid=0,
            **register_pins(registers, CORE_ADDRESS_BITS),
            **pins("m_axi", master, WRITE_PINS | READ_PINS),
        )

    def register_port(self) -> AXILiteInterface:
        """One more way to the registers, which leads nowhere else."""
        self.hosts.append(AXILiteInterface())
        return self.hosts[-1]

    def do_finalize(self) -> None:
        self.arbiter = AXILiteArbiter(self.hosts, self.shared)


class TwistorVideo(LiteXModule):  # type: ignore[misc]
    """`sink` takes pixels on `clock`. Its `first` marks the start of a frame, and its `last` the end of a line."""

    def __init__(self, crossbar: LiteDRAMCrossbar, clock: Signal) -> None:
        self.cd_twistor_pixel = ClockDomain("twistor_pixel")
        self.comb += self.cd_twistor_pixel.clk.eq(clock)
        self.specials += AsyncResetSynchronizer(self.cd_twistor_pixel, ResetSignal("sys"))

        self.sink = stream.Endpoint([("data", 8)])
        self.bus = AXILiteInterface()
        master = AXIInterface(data_width=64)
        self.writer = Writer(master, crossbar)

        self.ev = EventManager()
        self.ev.frame = EventSourceLevel(name="frame")
        self.ev.finalize()

        self.specials += Instance(
            "twistor_video",
            i_aclk=ClockSignal("sys"),
            i_aresetn=~ResetSignal("sys"),
            o_irq=self.ev.frame.trigger,
            i_video_aclk=ClockSignal("twistor_pixel"),
            i_video_aresetn=~ResetSignal("twistor_pixel"),
            i_s_axis_tdata=self.sink.data,
            i_s_axis_tuser=self.sink.first,
            i_s_axis_tlast=self.sink.last,
            i_s_axis_tvalid=self.sink.valid,
            o_s_axis_tready=self.sink.ready,
            i_m_axi_bid=0,
            **register_pins(self.bus, VIDEO_ADDRESS_BITS),
            **pins("m_axi", master, WRITE_PINS),
        )


def attach(soc: SoC, name: str, part: LiteXModule, registers: AXILiteInterface, address_bits: int) -> None:
    soc.add_module(name, part)
    soc.bus.add_slave(name, registers, SoCRegion(origin=soc.mem_map.get(name), size=1 << address_bits, cached=False))
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)


def add_twistor(soc: SoC, clock: Signal, sizes: dict[str, int] | None = None) -> Twistor:
    """`sizes` are parameters of rtl/twistor.v. The file of `make verilog` has them built in."""
    core = Twistor(soc.sdram.crossbar, clock, sizes or {})
    attach(soc, "twistor", core, core.register_port(), CORE_ADDRESS_BITS)
    return core


def add_twistor_video(soc: SoC, clock: Signal) -> TwistorVideo:
    video = TwistorVideo(soc.sdram.crossbar, clock)
    attach(soc, "twistor_video", video, video.bus, VIDEO_ADDRESS_BITS)
    return video
