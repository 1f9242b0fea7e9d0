"""Brings an AXI master of Twistor's to a LiteDRAM port."""

from litedram.common import LiteDRAMNativePort
from litedram.frontend.axi import LiteDRAMAXI2Native
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from litex.soc.interconnect.axi import AXIInterface
from migen import Cat, If, Mux, Signal

BURSTS_IN_FLIGHT = 16
PORT_BITS = 128


class MemoryPort(LiteXModule):  # type: ignore[misc]
    """`bus` is 128 bits wide, and its addresses count from the start of the DRAM."""

    def __init__(self, port: LiteDRAMNativePort) -> None:
        if port.data_width != PORT_BITS:
            raise ValueError(f"Twistor needs a LiteDRAM port of {PORT_BITS} bits, not {port.data_width}")
        self.size = (PORT_BITS // 8) << port.address_width
        self.bus = AXIInterface(data_width=PORT_BITS)
        self.frontend = LiteDRAMAXI2Native(self.bus, port)


class Widener(LiteXModule):  # type: ignore[misc]
    """Pairs the beats of 64-bit bursts. LiteX's own converter needs bursts that start and end on a whole pair."""

    def __init__(self, narrow: AXIInterface, wide: AXIInterface) -> None:
        self.add_writes(narrow, wide)
        self.add_reads(narrow, wide)

    def add_addresses(self, narrow: stream.Endpoint, wide: stream.Endpoint) -> stream.Endpoint:
        """Returns, for each burst, the halves in which it starts and ends."""
        bursts = stream.SyncFIFO([("starts_high", 1), ("ends_high", 1)], BURSTS_IN_FLIGHT)
        self.submodules += bursts
        last_beat = Signal(9)
        self.comb += [
            last_beat.eq(narrow.len + narrow.addr[3]),
            wide.addr[4:].eq(narrow.addr[4:]),
            wide.len.eq(last_beat[1:]),
            wide.size.eq(4),
            wide.burst.eq(narrow.burst),
            wide.valid.eq(narrow.valid & bursts.sink.ready),
            narrow.ready.eq(wide.ready & bursts.sink.ready),
            bursts.sink.valid.eq(narrow.valid & wide.ready),
            bursts.sink.starts_high.eq(narrow.addr[3]),
            bursts.sink.ends_high.eq(last_beat[0]),
        ]
        return bursts.source

    def follow(self, burst: stream.Endpoint, beats: stream.Endpoint) -> Signal:
        """Returns whether the present narrow beat lies in the high half."""
        started, was_high, high = Signal(), Signal(), Signal()
        moves = beats.valid & beats.ready
        self.comb += [high.eq(Mux(started, ~was_high, burst.starts_high)), burst.ready.eq(moves & beats.last)]
        self.sync += If(moves, started.eq(~beats.last), was_high.eq(high))
        return high

    def add_writes(self, narrow: AXIInterface, wide: AXIInterface) -> None:
        burst = self.add_addresses(narrow.aw, wide.aw)
        high = self.follow(burst, narrow.w)
        low_data, low_strobes = Signal(64, reset_less=True), Signal(8)
        self.sync += If(
            narrow.w.valid & narrow.w.ready,
            low_data.eq(narrow.w.data),
            low_strobes.eq(Mux(high | narrow.w.last, 0, narrow.w.strb)),
        )
        self.comb += [
            wide.w.valid.eq(narrow.w.valid & burst.valid & (high | narrow.w.last)),
            narrow.w.ready.eq(burst.valid & wide.w.ready),
            wide.w.data.eq(Cat(Mux(high, low_data, narrow.w.data), narrow.w.data)),
            wide.w.strb.eq(Mux(high, Cat(low_strobes, narrow.w.strb), narrow.w.strb)),
            wide.w.last.eq(narrow.w.last),
            wide.b.connect(narrow.b),
        ]

    def add_reads(self, narrow: AXIInterface, wide: AXIInterface) -> None:
        burst = self.add_addresses(narrow.ar, wide.ar)
        high = self.follow(burst, narrow.r)
        self.comb += [
            narrow.r.valid.eq(wide.r.valid),
            narrow.r.data.eq(Mux(high, wide.r.data[64:], wide.r.data[:64])),
            narrow.r.resp.eq(wide.r.resp),
            narrow.r.last.eq(wide.r.last & (high == burst.ends_high)),
            wide.r.ready.eq(narrow.r.ready & (high | narrow.r.last)),
        ]


class MasterPort(LiteXModule):  # type: ignore[misc]
    """`bus` is 64 bits wide, in the clock domain `domain`."""

    def __init__(self, port: LiteDRAMNativePort, domain: str = "sys") -> None:
        self.bus = AXIInterface(data_width=64)
        crossed = AXIInterface(data_width=64)
        self.memory = MemoryPort(port)
        self.widener = Widener(crossed, self.memory.bus)
        for channel in ("aw", "w", "ar"):
            self.cross(getattr(self.bus, channel), domain, getattr(crossed, channel), "sys")
        for channel in ("b", "r"):
            self.cross(getattr(crossed, channel), "sys", getattr(self.bus, channel), domain)

    def cross(self, source: stream.Endpoint, source_domain: str, sink: stream.Endpoint, sink_domain: str) -> None:
        crossing = stream.ClockDomainCrossing(source.description, source_domain, sink_domain, depth=16, buffered=True)
        self.submodules += crossing
        self.comb += [source.connect(crossing.sink), crossing.source.connect(sink)]
