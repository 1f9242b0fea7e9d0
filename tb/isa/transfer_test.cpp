// Transfers: their layouts, their order and their faults.
#include <fmt/format.h>

#include "isa/bench.hpp"
#include "iss/iss_device.hpp"
#include "support/catch.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kLines = 32;  // the part of local memory that the layouts may touch: 16 each side of address 0
constexpr std::uint32_t kArea = 0x10000;
constexpr std::size_t kAreaBytes = 0x3000;

struct Layout {
  std::string_view name;
  int offset;  // from kArea
  int pe;
  int address;
  int length;
  int rows;
  int stride;
  int run;
  int row_step;
  int row_pe;
};

std::vector<Layout> layouts(int side) {
  const int pes = side * side;
  return {{"one element", 6, 3, 5, 1, 1, 0, 1, 0, 0},
          {"neighbouring columns", 0, 0, 0, 3 * pes, 4, 6 * pes + 2, 3, 3, 0},
          {"several rounds of runs", 2, pes - 1, -4, 5 * pes + 1, 2, 10 * pes + 10, 2, 7, 0},
          {"one record per PE", 4, 1, 2, 7, pes, 14, 0, 0, 1},
          {"skewed", 10, 2, -9, pes + 5, 9, 2 * pes + 20, 1, 2, side},
          {"upwards and backwards", 2000, pes + 2, 4, 9, 6, -300, 4, 65535, 65533},
          {"across a 4 KiB boundary", 4096 - 22, 0, 0, 4 * pes, 1, 0, 1, 0, 0},
          {"no rows", 0, 0, 0, 5, 0, 10, 1, 1, 0},
          {"no length", 0, 0, 0, 0, 5, 10, 1, 1, 0}};
}

// Calls visit(byte offset in the area, index among the lines) for each element, by the manual's formula.
void for_each_element(const Layout& t, int element_bytes, int pes,
                      const std::function<void(std::size_t, std::size_t)>& visit) {
  const int run = t.run == 0 ? t.length : t.run;
  for (int r = 0; r < t.rows; ++r) {
    for (int i = 0; i < t.length; ++i) {
      const int q = i / run;
      const int pe = (t.pe + r * t.row_pe + q) % pes;
      const int line = (16 + t.address + r * t.row_step + run * (q / pes) + i % run) % Geometry{}.local_words;
      visit(static_cast<std::size_t>(t.offset + r * t.stride + i * element_bytes),
            static_cast<std::size_t>(line * pes + pe));
    }
  }
}

void check_layout(Bench& bench, Layout t, bool stores, int element_bytes) {
  INFO(t.name << (stores ? ", stored" : ", loaded") << " in elements of " << element_bytes);
  if (element_bytes == 1) {
    ++t.offset;
    ++t.stride;
  }
  Halves lines = scrambled(kLines * bench.pes());
  bench.write(0, lines);
  bench.write(kArea, scrambled(kAreaBytes / 2, 1));
  Bytes area(kAreaBytes);
  bench.processor().read_memory(kArea, area);

  bench.run(
      fmt::format("read_lines LOCAL_WORDS - 16, 32\nset_shape {}, {}, {}, {}, {}, {}\nli $t0, {}\nli $t1, {}\n"
                  "{}{} $t0, $t1\nwrite_lines LOCAL_WORDS - 16, 32",
                  t.length, t.rows, t.stride, t.run, t.row_step, t.row_pe, static_cast<int>(kArea) + t.offset,
                  t.pe << 16 | (t.address & 0xffff), stores ? "dmastore" : "dmaload", element_bytes == 1 ? ".b" : ""));

  for_each_element(t, element_bytes, static_cast<int>(bench.pes()), [&](std::size_t byte, std::size_t word) {
    if (stores) {
      area.at(byte) = static_cast<std::uint8_t>(lines.at(word));
      if (element_bytes == 2) area.at(byte + 1) = static_cast<std::uint8_t>(lines.at(word) >> 8);
    } else {
      lines.at(word) = static_cast<std::uint16_t>(area.at(byte) + (element_bytes == 2 ? 256 * area.at(byte + 1) : 0));
    }
  });
  Bytes area_after(kAreaBytes);
  bench.processor().read_memory(kArea, area_after);
  CHECK((area_after == area));
  CHECK((bench.read(Bench::kOutput, lines.size()) == lines));
}

TEST_CASE("Transfers place each element as the manual says, and touch nothing else") {
  on_each_engine([](Bench& bench) {
    for (const Layout& layout : layouts(static_cast<int>(bench.side()))) {
      for (const bool stores : {false, true}) {
        for (const int element_bytes : {1, 2}) check_layout(bench, layout, stores, element_bytes);
      }
    }
  });
}

TEST_CASE("The array sees the PEs and addresses that a transfer names") {
  on_each_engine([](Bench& bench) {
    bench.write(0, {11, 22, 33});
    CHECK(bench.reports(R"(
        set_shape 3, 1, 0, 2, 0, 0
        li $t1, 5 << 16 | 40
        dmaload $zero, $t1
        dmawait 0
        vcmp id, 5
        vmov.eq sum, [40]
        vmov.eq sum, [41]
        vcmp id, 6
        vmov.eq sum, [40]
        report_results 3)") == Values{11, 22, 33});
  });
}

TEST_CASE("Rows follow each other in data memory") {
  on_each_engine([](Bench& bench) {
    bench.write(0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    bench.write(100, Halves(8, 0xeeee));
    CHECK(bench.reports(R"(
        set_shape 3, 2, 10, 2, 9, 9
        li $t0, 2
        la $t1, cells + 2
        dmaload.c $t0, $t1
        set_shape 2, 3, 6, 0, 0, 0
        li $t0, 100
        dmastore.c $t0, $t1
        dmawait 0
        .for n, 0, 4
            lw $t0, cells + 4 * n
            report $t0
        .endfor
        .data
        cells: .word -1, -1, -1, -1)") == Values{0x0002ffff, 0x00040003, 0x00080007, 0xffff0009});
    CHECK(bench.read(100, 8) == Halves{2, 3, 0xeeee, 4, 7, 0xeeee, 8, 9});
  });
}

TEST_CASE("Transfers follow earlier words, their own array instruction and each other") {
  on_each_engine([](Bench& bench) {
    bench.run(R"(
        set_shape PES, 1, 0, 1, 0, 0
        li $t0, 1000
        li $t1, 1
        li $t2, OUTPUT
        vmov v1, id
        vadd v1, v1, v1
        vadd [0], v1, 7 || dmastore $t0, $zero
        dmaload $t0, $t1
        dmastore $t2, $t1)");
    Halves expected(bench.pes());
    for (std::size_t pe = 0; pe < expected.size(); ++pe) expected[pe] = static_cast<std::uint16_t>(2 * pe + 7);
    CHECK(bench.read(Bench::kOutput, bench.pes()) == expected);
  });
}

TEST_CASE("dmawait leaves only the newest transfers unfinished") {
  on_each_engine([](Bench& bench) {
    bench.write(0, Halves(bench.pes(), 3));
    const RunStats stats = bench.run(R"(
        set_shape PES, 1, 0, 1, 1, 0
        dmaload $zero, $zero
        set_shape PES, 200, 0, 1, 1, 0
        li $t1, 100
        dmaload $zero, $t1
        dmawait 1
        stage beside
        vadd [1], [0], 1
        dmawait 0
        stage after
        vadd [1], [1], [299]
        write_lines 1, 1)");
    CHECK(bench.read(Bench::kOutput, bench.pes()) == Halves(bench.pes(), 7));
    CHECK(stage_cycles(stats, "beside") > 150 * bench.pes() / 4);
    CHECK(counter(stats, "read_beats") == 201 * bench.pes() / 4);
    CHECK(counter(stats, "write_beats") == bench.pes() / 4);
  });
}

TEST_CASE("The CU waits while the transfer queue is full") {
  on_each_engine([](Bench& bench) {
    const Halves values = scrambled(700);
    bench.write(0, values);
    bench.run(R"(
        set_shape PES, 800, 0, 1, 0, 0
        dmaload $zero, $zero                # holds up the rest
        set_shape 1, 1, 0, 0, 0, 0
        li $t0, 0
        li $t2, 700
        loop $t2, queued
        dmaload.c $t0, $t0
        addiu $t0, $t0, 2
    queued:
        dmaset LENGTH, $t2
        li $t0, OUTPUT
        dmastore.c $t0, $zero)");
    CHECK(bench.read(Bench::kOutput, values.size()) == values);
  });
}

TEST_CASE("Each transfer keeps its own registers when dmasets fill the queue") {
  on_each_engine([](Bench& bench) {
    const Halves values = scrambled(820);  // 40 + 39 + ... + 1
    bench.write(0, values);
    bench.run(R"(
        set_shape PES, 800, 0, 1, 0, 0
        dmaload $zero, $zero                # holds up the rest
        set_shape 1, 1, 0, 0, 0, 0
        li $t0, 0
        li $t1, 40
        li $t2, 30
    next:
        loop $t2, overruled
        dmaset LENGTH, $zero
    overruled:
        dmaset LENGTH, $t1
        dmaload.c $t0, $t0
        addu $t0, $t0, $t1
        addu $t0, $t0, $t1
        addiu $t1, $t1, -1
        bnez $t1, next
        li $t3, 820
        dmaset LENGTH, $t3
        li $t0, OUTPUT
        dmastore.c $t0, $zero)");
    CHECK(bench.read(Bench::kOutput, values.size()) == values);
  });
}

TEST_CASE("A row that is misaligned or out of range faults, and nothing outside the window changes") {
  struct Case {
    std::string_view instruction;
    std::string_view external;
    std::string_view internal;
    std::string_view shape;
    bool faults;
  };
  const std::vector<Case> cases = {
      {"dmastore", "4096 - 8", "0", "4, 1, 0", false},
      {"dmastore", "4096 - 6", "0", "4, 1, 0", true},
      {"dmastore.b", "4096 - 3", "0", "3, 1, 0", false},
      {"dmastore.b", "4096 - 2", "0", "3, 1, 0", true},
      {"dmaload", "4096", "0", "1, 1, 0", true},
      {"dmastore", "4000", "0", "4, 3, 48", true},
      {"dmaload", "8", "0", "4, 3, -8", true},
      {"dmastore", "-2", "0", "4, 1, 0", true},
      {"dmaload", "1", "0", "4, 1, 0", true},
      {"dmastore", "0", "0", "4, 2, 9", true},
      {"dmaload", "-1", "0", "0, 2, 9", false},
      {"dmaload.c", "0", "DATA_BYTES - 16", "4, 2, 8", false},
      {"dmaload.c", "0", "DATA_BYTES - 14", "4, 2, 8", true},
      {"dmastore.c", "0", "1 << 16", "4, 1, 0", true},
      {"dmastore.c", "0", "-2", "4, 1, 0", true},
      {"dmaload.c", "0", "1", "4, 1, 0", true},
  };
  on_each_engine([&](Bench& bench) {
    const Halves beyond = scrambled(64);
    bench.write(4096, beyond);
    bench.device().write_register(TWISTOR_REG_WINDOW_SIZE, 4096);
    for (const auto& [instruction, external, internal, shape, faults] : cases) {
      INFO(instruction << " " << external << ", " << internal << " of shape " << shape);
      bench.load(fmt::format("set_shape {}, 1, 1, 0\nli $t0, {}\nli $t1, {}\n{} $t0, $t1", shape, external, internal,
                             instruction));
      CHECK(bench.fault().starts_with(faults ? "transfer_range" : "none"));
      CHECK(bench.read(4096, beyond.size()) == beyond);
    }
  });
}

TEST_CASE("On the model, a window without memory behind it gives a bus error") {
  Bench bench(std::make_unique<IssDevice>());
  bench.device().write_register(TWISTOR_REG_WINDOW_SIZE, 0x2000'0000);
  for (const std::string_view instruction : {"dmaload", "dmastore"}) {
    bench.load(fmt::format("set_shape 4, 1, 0, 1, 0, 0\nlui $t0, 0x1000\n{} $t0, $zero", instruction));
    CHECK(bench.fault().starts_with("bus_error"));
  }
}

}  // namespace
}  // namespace twistor::test
