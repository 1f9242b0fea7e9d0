"""The board's end of the UDP link. docs/integrate/ecpix5.md has the packets."""

from enum import IntEnum
from ipaddress import IPv4Interface, IPv4Network

from liteeth.common import eth_phy_description
from liteeth.core import LiteEthUDPIPCore
from liteeth.mac.core import LiteEthMACCore
from liteeth.mac.crc import LiteEthMACCRC32
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoC
from litex.soc.interconnect import stream
from litex.soc.interconnect.axi import BURST_INCR, RESP_OKAY, AXILiteInterface
from migen import FSM, Array, Case, Cat, ClockDomainsRenamer, If, Mux, NextState, NextValue, Signal
from twistor_core import CORE_ADDRESS_BITS, Twistor
from twistor_memory import QUEUE_DEPTH, MemoryPort, Registers

UDP_PORT = 21591
HEADER_WORDS = 4
MOST_DATA_WORDS = 256
MOST_REQUEST_WORDS = HEADER_WORDS + MOST_DATA_WORDS + 1
INBOX_WORDS = 1024
WHOLE_WORD = 0b1000  # LiteEth marks the last byte of a packet


class Operation(IntEnum):
    READ_REGISTERS = 0
    WRITE_REGISTERS = 1
    READ_MEMORY = 2
    WRITE_MEMORY = 3
    OPEN = 4


def is_host(ip_address: Signal, network: IPv4Network) -> Signal:
    is_inside = (ip_address & int(network.netmask)) == int(network.network_address)
    return is_inside & (ip_address != int(network.broadcast_address))


class Inbox(LiteXModule):  # type: ignore[misc]
    """Keeps each packet until it has been checked whole. Ethernet cannot wait, so one without room is dropped."""

    def __init__(self, sink: stream.Endpoint, address: IPv4Interface) -> None:
        self.words = stream.SyncFIFO([("data", 32)], INBOX_WORDS, buffered=True)
        self.packets = stream.SyncFIFO([("words", 9), ("good", 1), ("ip_address", 32), ("port", 16)], QUEUE_DEPTH)
        # LiteEth ignores UDP's checksum, and its verdict on a short frame is lost with the padding.
        self.crc = LiteEthMACCRC32(32)

        inside, had_room, has_room, keeps = Signal(), Signal(), Signal(), Signal()
        kept = Signal(9)
        fits = kept != MOST_REQUEST_WORDS
        network = address.network
        packet = self.packets.sink
        self.comb += [
            has_room.eq((self.words.level <= INBOX_WORDS - MOST_REQUEST_WORDS) & packet.ready),
            keeps.eq(sink.valid & Mux(inside, had_room, has_room)),
            sink.ready.eq(1),
            self.crc.data.eq(sink.data),
            self.crc.be.eq(WHOLE_WORD),
            self.crc.ce.eq(sink.valid),
            self.crc.reset.eq(sink.valid & sink.last),
            self.words.sink.valid.eq(keeps & fits),
            self.words.sink.data.eq(sink.data),
            packet.valid.eq(keeps & sink.last),
            packet.words.eq(kept + fits),
            packet.good.eq(fits & (kept >= HEADER_WORDS) & ~self.crc.error & is_host(sink.ip_address, network)),
            packet.ip_address.eq(sink.ip_address & int(network.hostmask) | int(network.network_address)),
            packet.port.eq(sink.src_port),
        ]
        self.sync += If(sink.valid, inside.eq(~sink.last), had_room.eq(keeps), kept.eq(Mux(sink.last, 0, kept + fits)))


class Link(LiteXModule):  # type: ignore[misc]
    """Carries out requests one at a time. It is wired to the core's registers and the DRAM, and to no bus."""

    def __init__(self, udp: LiteEthUDPIPCore, address: IPv4Interface, core: Twistor, memory: MemoryPort) -> None:
        self.enable = Signal(reset=1)
        self.memory = memory
        port = udp.udp.crossbar.get_port(UDP_PORT, dw=32)
        self.arrivals = stream.Buffer(port.source.description)
        self.inbox = Inbox(self.arrivals.source, address)
        # A frame cannot pause once it has begun, so the answer is gathered first.
        self.outbox = stream.SyncFIFO([("data", 32)], 2 * MOST_DATA_WORDS, buffered=True)
        # Both boxes are block RAMs, which are slow and may lie far away.
        self.incoming, self.outgoing = (Registers(self.outbox.source.description) for _ in range(2))
        self.comb += [
            port.source.connect(self.arrivals.sink),
            self.inbox.words.source.connect(self.incoming.sink),
            self.outbox.source.connect(self.outgoing.sink),
        ]
        self.packet, self.request, self.answer = self.inbox.packets.source, self.incoming.source, self.outbox.sink

        self.number, self.command, self.address, self.strobes = (Signal(32) for _ in range(HEADER_WORDS))
        self.count, self.operation = self.command[:16], self.command[16:]
        self.expected, self.refused_writes, self.refused = Signal(32), Signal(32), Signal()
        self.unread = Signal(9)  # words of the request, its CRC among them
        self.step = Signal(3)
        self.answered = Signal(9)  # words so far

        self.fsm = FSM(reset_state="IDLE")
        self.sync += If(self.fsm.ongoing("IDLE"), self.unread.eq(self.packet.words)).Elif(
            self.request.valid & self.request.ready, self.unread.eq(self.unread - 1)
        )
        self.sync += If(self.fsm.ongoing("IDLE"), self.answered.eq(0)).Elif(
            self.answer.valid, self.answered.eq(self.answered + 1)
        )
        self.add_header()
        self.add_registers(core.register_port())
        self.add_memory_reads()
        self.add_memory_writes()
        self.add_answer(port.sink)

    def add_header(self) -> None:
        header = Cat(self.number, self.command, self.address, self.strobes)
        self.fsm.act(
            "IDLE",
            NextValue(self.step, 0),
            NextValue(self.refused, 0),
            If(self.packet.valid, If(self.packet.good & self.enable, NextState("HEADER")).Else(NextState("DISCARD"))),
        )
        self.fsm.act(
            "HEADER",
            self.request.ready.eq(1),
            If(
                self.request.valid,
                NextValue(header, Cat(header[32:], self.request.data)),
                NextValue(self.step, self.step + 1),
                If(self.step == HEADER_WORDS - 1, NextState("CHECK")),
            ),
        )

        # A read changes nothing, so it may be repeated. All else happens once, in the order of the numbers.
        in_turn, is_valid = Signal(), Signal()
        is_read = (self.operation == Operation.READ_REGISTERS) | (self.operation == Operation.READ_MEMORY)
        has_size = (self.count != 0) & (self.count <= MOST_DATA_WORDS)
        has_size &= self.unread == Mux(is_read, 1, self.count + 1)
        end = Signal(33)
        is_in_memory = (self.count[:2] == 0) & (self.address[:4] == 0) & (end <= self.memory.size)
        self.comb += end.eq(self.address + (self.count << 2))
        validity = {
            Operation.READ_REGISTERS: has_size & (end <= 1 << CORE_ADDRESS_BITS),
            Operation.WRITE_REGISTERS: has_size & ~self.count[0],
            Operation.READ_MEMORY: has_size & is_in_memory,
            Operation.WRITE_MEMORY: has_size & is_in_memory,
            Operation.OPEN: self.unread == 1,
        }
        self.fsm.act(
            "CHECK",
            NextValue(in_turn, self.number == self.expected),
            NextValue(is_valid, 0),
            Case(self.operation, {int(operation): NextValue(is_valid, test) for operation, test in validity.items()}),
            NextValue(self.step, 0),
            NextState("CHOOSE"),
        )
        self.fsm.act(
            "CHOOSE",
            NextState("TRAILER"),
            If(
                is_read | in_turn,
                If(~is_read, NextValue(self.expected, self.expected + 1)),
                If(is_valid, Case(self.operation[:3], {int(each): NextState(each.name) for each in Operation})).Else(
                    NextValue(self.refused, 1)
                ),
            ),
        )
        self.fsm.act("OPEN", NextValue(self.expected, self.address), NextState("TRAILER"))
        self.is_read = is_read

    def add_registers(self, bus: AXILiteInterface) -> None:
        self.comb += [bus.ar.addr.eq(self.address), bus.aw.addr.eq(self.address)]
        self.comb += [bus.w.data.eq(self.request.data), bus.w.strb.eq(0b1111)]
        self.fsm.act("READ_REGISTERS", bus.ar.valid.eq(1), If(bus.ar.ready, NextState("REGISTER_VALUE")))
        self.fsm.act(
            "REGISTER_VALUE",
            bus.r.ready.eq(1),
            self.answer.valid.eq(bus.r.valid),
            self.answer.data.eq(bus.r.data),
            If(
                bus.r.valid,
                If(bus.r.resp != RESP_OKAY, NextValue(self.refused, 1)),
                NextValue(self.address, self.address + 4),
                If(self.answered == self.count - 1, NextState("TRAILER")).Else(NextState("READ_REGISTERS")),
            ),
        )

        address_sent, value_sent = Signal(), Signal()
        self.fsm.act(
            "WRITE_REGISTERS",
            NextValue(self.address, self.request.data),
            NextValue(address_sent, 0),
            NextValue(value_sent, 0),
            If((self.unread == 1) | self.refused, NextState("TRAILER"))
            .Elif(self.request.data[CORE_ADDRESS_BITS:] != 0, NextValue(self.refused, 1))
            .Else(self.request.ready.eq(1), NextState("WRITE_REGISTER")),
        )
        self.fsm.act(
            "WRITE_REGISTER",
            bus.aw.valid.eq(~address_sent),
            bus.w.valid.eq(~value_sent),
            If(bus.aw.ready, NextValue(address_sent, 1)),
            If(bus.w.ready, NextValue(value_sent, 1)),
            bus.b.ready.eq(1),
            If(
                bus.b.valid,
                self.request.ready.eq(1),
                NextValue(self.refused, bus.b.resp != RESP_OKAY),
                NextState("WRITE_REGISTERS"),
            ),
        )

    def add_burst(self, state: str, channel: stream.Endpoint, next_state: str) -> None:
        self.comb += [channel.addr.eq(self.address), channel.len.eq(self.count[2:] - 1)]
        self.comb += [channel.size.eq(4), channel.burst.eq(BURST_INCR)]
        self.fsm.act(state, channel.valid.eq(1), If(channel.ready, NextState(next_state)))

    def add_memory_reads(self) -> None:
        bus = self.memory.bus
        self.splitter = stream.Converter(128, 32)
        self.comb += bus.r.connect(self.splitter.sink, keep={"valid", "ready", "last", "data"})
        words = self.splitter.source
        self.add_burst("READ_MEMORY", bus.ar, "MEMORY_VALUES")
        self.fsm.act(
            "MEMORY_VALUES",
            words.connect(self.answer, keep={"valid", "ready", "data"}),
            If(words.valid & words.last, NextState("TRAILER")),
        )

    def add_memory_writes(self) -> None:
        bus = self.memory.bus
        self.joiner = stream.Converter(32, 128)
        started = Signal()
        self.sync += If(bus.w.valid & bus.w.ready, started.eq(~bus.w.last))
        self.comb += [
            self.joiner.source.connect(bus.w, keep={"valid", "ready", "last", "data"}),
            bus.w.strb.eq(Mux(started, 0xFFFF, self.strobes[:16]) & Mux(bus.w.last, self.strobes[16:], 0xFFFF)),
        ]
        words = self.joiner.sink
        self.add_burst("WRITE_MEMORY", bus.aw, "MEMORY_DATA")
        self.fsm.act(
            "MEMORY_DATA",
            self.request.connect(words, keep={"valid", "ready", "data"}),
            words.last.eq(self.unread == 2),
            If(words.valid & words.ready & words.last, NextState("MEMORY_WRITTEN")),
        )
        self.fsm.act("MEMORY_WRITTEN", bus.b.ready.eq(1), If(bus.b.valid, NextState("TRAILER")))

    def add_answer(self, source: stream.Endpoint) -> None:
        trailer = [self.number, self.command, self.refused, self.expected, self.refused_writes, self.memory.size]
        self.fsm.act(
            "TRAILER",
            self.answer.valid.eq(1),
            self.answer.data.eq(Array(trailer)[self.step]),
            NextValue(self.step, self.step + 1),
            If(
                (self.step == 0) & self.refused & ~self.is_read, NextValue(self.refused_writes, self.refused_writes + 1)
            ),
            If(self.step == len(trailer) - 1, self.answer.last.eq(1), NextState("SEND")),
        )
        self.comb += [
            source.src_port.eq(UDP_PORT),
            source.dst_port.eq(self.packet.port),
            source.ip_address.eq(self.packet.ip_address),
            source.length.eq(self.answered << 2),
            source.last_be.eq(Mux(source.last, WHOLE_WORD, 0)),
        ]
        self.fsm.act(
            "SEND",
            self.outgoing.source.connect(source, keep={"valid", "ready", "last", "data"}),
            If(source.valid & source.ready & source.last, NextState("DISCARD")),
        )
        self.fsm.act(
            "DISCARD",
            self.request.ready.eq(1),
            If(self.request.valid & (self.unread == 1), self.packet.ready.eq(1), NextState("IDLE")),
        )


def cut_long_paths(mac: LiteEthMACCore) -> None:
    """LiteEth's stages have few registers between them, which leaves a full FPGA no margin at 125 MHz."""
    byte, word = eth_phy_description(8), eth_phy_description(32)
    before_padding = ClockDomainsRenamer("eth_tx")(stream.PipeReady(byte))
    after_crc = ClockDomainsRenamer("eth_rx")(stream.PipeValid(byte))
    after_crossing = stream.PipeReady(word)
    mac.submodules += [before_padding, after_crc, after_crossing]
    mac.tx_datapath.pipeline.insert(4, before_padding)
    mac.rx_datapath.pipeline.insert(3, after_crc)
    mac.rx_datapath.pipeline.insert(-1, after_crossing)


def add_twistor_link(soc: SoC, core: Twistor, phy: LiteXModule, address: IPv4Interface) -> Link:
    """Gives `phy` to the link alone. The MAC address is a locally administered one that ends in the IP address."""
    network = address.network
    if not network.network_address < address.ip < network.broadcast_address:
        raise ValueError(f"no host could reach {address}: give an address inside a subnet, such as 192.168.1.50/24")
    udp = LiteEthUDPIPCore(
        phy,
        mac_address=0x0254 << 32 | int(address),
        ip_address=int(address),
        clk_freq=soc.sys_clk_freq,
        dw=32,
        with_icmp=False,
        with_ip_broadcast=False,
        tx_cdc_depth=QUEUE_DEPTH,
        rx_cdc_depth=QUEUE_DEPTH,
    )
    cut_long_paths(udp.mac.core)
    asked = udp.arp.table.sink
    udp.arp.comb += If(~is_host(asked.ip_address, network), asked.valid.eq(0))
    link = Link(udp, address, core, MemoryPort(soc.sdram.crossbar))
    soc.add_module("twistor_udp", udp)
    soc.add_module("twistor_link", link)
    return link
