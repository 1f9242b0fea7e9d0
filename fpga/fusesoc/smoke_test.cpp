// FuseSoC's simulation: has the array add up its PEs' numbers, through the ports of the Verilog top.

#include <Vtwistor.h>

#include <cstdio>

#include "isa/host_registers.hpp"

namespace {

class Host {
 public:
  Host() {
    core_.s_axil_wstrb = 0xf;
    core_.s_axil_bready = 1;
    core_.s_axil_rready = 1;
    tick(8);
    core_.aresetn = 1;
  }

  void tick(int cycles = 1) {
    for (int edge = 0; edge < 2 * cycles; ++edge) {
      core_.aclk = edge % 2 != 0 ? 1 : 0;
      core_.eval();
    }
  }

  void write(std::uint32_t address, std::uint32_t value) {
    core_.s_axil_awaddr = address;
    core_.s_axil_wdata = value;
    core_.s_axil_awvalid = core_.s_axil_wvalid = 1;
    pass(core_.s_axil_awready);
    core_.s_axil_awvalid = core_.s_axil_wvalid = 0;
    pass(core_.s_axil_bvalid);
  }

  std::uint32_t read(std::uint32_t address) {
    core_.s_axil_araddr = address;
    core_.s_axil_arvalid = 1;
    pass(core_.s_axil_arready);
    core_.s_axil_arvalid = 0;
    pass(core_.s_axil_rvalid);
    return core_.s_axil_rdata;
  }

 private:
  void pass(const std::uint8_t& signal) {
    while (signal == 0) tick();
    tick();
  }

  Vtwistor core_;
};

}  // namespace

int main() {
  using namespace twistor;
  constexpr std::uint32_t kPop = 0x48080000;    // pop $t0
  constexpr std::uint32_t kStore = 0xac080000;  // sw $t0, 0
  constexpr std::uint32_t kHalt = 0x0000000d;
  const ArrayOp sum{.kind = Kind::kCompute, .alu = Alu::kPassA, .a_kind = AKind::kId, .c_value = 1, .tree = Tree::kSum};

  Host host;
  std::uint32_t address = kRegControlMemory;
  for (const Word& word : {encode(sum, kPop), Word{kStore}, Word{kHalt}}) {
    for (std::uint32_t part = 0; part < word.size(); ++part) host.write(address + 4 * part, word.at(part));
    address += kControlWordStride;
  }
  host.write(kRegCommand, kCommandStart);
  host.tick(200);

  const std::uint32_t pes = host.read(kRegSide) * host.read(kRegSide);
  const std::uint32_t total = host.read(kRegDataMemory);
  std::printf("The numbers of %u PEs add up to %u\n", pes, total);
  return total == pes * (pes - 1) / 2 && host.read(kRegStatus) == kStatusDone ? 0 : 1;
}
