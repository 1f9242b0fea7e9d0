"""Brings an AXI master of Twistor's to LiteDRAM. Addresses count from the start of the DRAM."""

from litedram.common import LiteDRAMNativePort
from litedram.core.crossbar import LiteDRAMCrossbar
from litedram.frontend.axi import LiteDRAMAXI2Native, LiteDRAMAXI2NativeW
from litedram.frontend.dma import LiteDRAMDMAReader
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from litex.soc.interconnect.axi import BURST_INCR, AXIInterface
from migen import Array, Cat, If, Mux, Signal

PORT_BITS = 128
QUEUE_DEPTH = 16  # that of one LUT RAM


class Registers(LiteXModule):  # type: ignore[misc]
    """A stage of a stream that cuts both the path of its data and that of its ready."""

    def __init__(self, layout: stream.EndpointDescription) -> None:
        self.skid, self.output = stream.PipeReady(layout), stream.PipeValid(layout)
        self.sink, self.source = self.skid.sink, self.output.source
        self.comb += self.skid.source.connect(self.output.sink)


class Port(LiteXModule):  # type: ignore[misc]
    """A new port of the crossbar. Its commands are registered, since the crossbar's arbiters take most of a cycle."""

    def __init__(self, crossbar: LiteDRAMCrossbar) -> None:
        port = crossbar.get_port()
        if port.data_width != PORT_BITS:
            raise ValueError(f"Twistor needs a LiteDRAM port of {PORT_BITS} bits, not {port.data_width}")
        self.native = LiteDRAMNativePort(port.mode, port.address_width, port.data_width)
        self.registers = Registers(port.cmd.description)
        self.commands = stream.Pipeline(self.native.cmd, self.registers, port.cmd)
        self.comb += [self.native.wdata.connect(port.wdata), port.rdata.connect(self.native.rdata)]


class MemoryPort(LiteXModule):  # type: ignore[misc]
    """`bus` is 128 bits wide."""

    def __init__(self, crossbar: LiteDRAMCrossbar) -> None:
        self.port = Port(crossbar)
        self.size = (PORT_BITS // 8) << self.port.native.address_width
        self.bus = AXIInterface(data_width=PORT_BITS)
        self.frontend = LiteDRAMAXI2Native(self.bus, self.port.native)


class Writer(LiteXModule):  # type: ignore[misc]
    """Pairs the beats of 64-bit write bursts. LiteX's own converter needs bursts that start and end on a whole pair."""

    def __init__(self, narrow: AXIInterface, crossbar: LiteDRAMCrossbar) -> None:
        wide = AXIInterface(data_width=PORT_BITS)
        self.port = Port(crossbar)
        self.frontend = LiteDRAMAXI2NativeW(wide, self.port.native, QUEUE_DEPTH, base_address=0)
        self.bursts = stream.SyncFIFO([("starts_high", 1)], QUEUE_DEPTH)
        last_beat = Signal(9)
        self.comb += [
            self.frontend.cmd_grant.eq(1),
            last_beat.eq(narrow.aw.len + narrow.aw.addr[3]),
            wide.aw.addr[4:].eq(narrow.aw.addr[4:]),
            wide.aw.len.eq(last_beat[1:]),
            wide.aw.size.eq(4),
            wide.aw.burst.eq(BURST_INCR),
            wide.aw.valid.eq(narrow.aw.valid & self.bursts.sink.ready),
            narrow.aw.ready.eq(wide.aw.ready & self.bursts.sink.ready),
            self.bursts.sink.valid.eq(narrow.aw.valid & wide.aw.ready),
            self.bursts.sink.starts_high.eq(narrow.aw.addr[3]),
            wide.b.connect(narrow.b),
        ]

        burst, beat = self.bursts.source, narrow.w
        started, was_high, high = Signal(), Signal(), Signal()
        low_data, low_strobes = Signal(64, reset_less=True), Signal(8)
        self.sync += If(
            beat.valid & beat.ready,
            started.eq(~beat.last),
            was_high.eq(high),
            low_data.eq(beat.data),
            low_strobes.eq(Mux(high | beat.last, 0, beat.strb)),
        )
        self.comb += [
            high.eq(Mux(started, ~was_high, burst.starts_high)),
            burst.ready.eq(beat.valid & beat.ready & beat.last),
            beat.ready.eq(burst.valid & wide.w.ready),
            wide.w.valid.eq(beat.valid & burst.valid & (high | beat.last)),
            wide.w.data.eq(Cat(Mux(high, low_data, beat.data), beat.data)),
            wide.w.strb.eq(Mux(high, Cat(low_strobes, beat.strb), beat.strb)),
            wide.w.last.eq(beat.last),
        ]


class Reader(LiteXModule):  # type: ignore[misc]
    """Serves 64-bit read bursts, in order, through two ports.

    The crossbar holds a port to one bank until its commands are done, so one port alone would idle while each row of
    the DRAM is opened. Here a burst in another row takes the other port, whose bank opens it meanwhile.
    """

    def __init__(self, bus: AXIInterface, crossbar: LiteDRAMCrossbar) -> None:
        ports = [Port(crossbar), Port(crossbar)]
        self.readers = [LiteDRAMDMAReader(port.native, QUEUE_DEPTH) for port in ports]
        self.submodules += ports + self.readers
        # For each pair of beats that has been asked for, its reader and the halves that are wanted
        self.pairs = stream.SyncFIFO([("reader", 1), ("skips_low", 1), ("skips_high", 1)], 2 * QUEUE_DEPTH, True)
        settings = crossbar.controller.settings
        self.add_requests(bus.ar, row_bytes=(settings.phy.databits // 8) << settings.geom.colbits)
        self.add_answers(bus.r)

    def add_requests(self, burst: stream.Endpoint, row_bytes: int) -> None:
        pair = self.pairs.sink
        row = burst.addr[row_bytes.bit_length() - 1 :]
        last_row, last_reader = Signal(len(row)), Signal()
        step, last_beat, within_4k = Signal(8), Signal(9), Signal(8)
        reader_ready = Array(reader.sink.ready for reader in self.readers)[pair.reader]
        self.comb += [
            last_beat.eq(burst.len + burst.addr[3]),
            within_4k.eq(burst.addr[4:12] + step),
            pair.reader.eq(last_reader ^ (row != last_row)),
            pair.last.eq(step == last_beat[1:]),
            pair.skips_low.eq((step == 0) & burst.addr[3]),
            pair.skips_high.eq(pair.last & ~last_beat[0]),
            pair.valid.eq(burst.valid & reader_ready),
            burst.ready.eq(pair.ready & reader_ready & pair.last),
        ]
        for number, reader in enumerate(self.readers):
            self.comb += [
                reader.sink.valid.eq(burst.valid & pair.ready & (pair.reader == number)),
                reader.sink.address.eq(Cat(within_4k, burst.addr[12:])),
            ]
        self.sync += If(
            pair.valid & pair.ready, step.eq(Mux(pair.last, 0, step + 1)), last_row.eq(row), last_reader.eq(pair.reader)
        )

    def add_answers(self, beat: stream.Endpoint) -> None:
        pair = self.pairs.source
        low_is_sent, high, ends_pair, data = Signal(), Signal(), Signal(), Signal(PORT_BITS)
        self.comb += [
            high.eq(pair.skips_low | low_is_sent),
            ends_pair.eq(high | pair.skips_high),
            data.eq(Array(reader.source.data for reader in self.readers)[pair.reader]),
            beat.valid.eq(pair.valid & Array(reader.source.valid for reader in self.readers)[pair.reader]),
            beat.data.eq(Mux(high, data[64:], data[:64])),
            beat.last.eq(pair.last & ends_pair),
            pair.ready.eq(beat.valid & beat.ready & ends_pair),
        ]
        for number, reader in enumerate(self.readers):
            self.comb += reader.source.ready.eq(pair.ready & (pair.reader == number))
        self.sync += If(beat.valid & beat.ready, low_is_sent.eq(~ends_pair))
