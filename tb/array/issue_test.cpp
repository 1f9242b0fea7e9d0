// When instructions issue ("Timing" in docs/program/instructions.md), and how they share the array with transfers.
#include <fmt/format.h>

#include "array/array_bench.hpp"
#include "support/catch.hpp"

namespace twistor {
namespace {

using Seen = ArrayBench::Seen;

struct Dependence {
  std::string first;
  std::string second;
  int distance;
  int Seen::*cause;
};

std::string repeated(const std::string& line, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += line + "\n";
  return text;
}

int issue_span(const Seen& seen) { return seen.issues.back() - seen.issues.front(); }

ArrayBench::Plane counting_from(int first) {
  ArrayBench::Plane words{};
  for (std::uint16_t& word : words) word = static_cast<std::uint16_t>(first++);
  return words;
}

}  // namespace

TEST_CASE("A dependent instruction issues exactly as early as the manual allows") {
  constexpr int kLookup = ArrayBench::kSide + 4;
  const Dependence pair = GENERATE(values<Dependence>({
      {"vmov v17, 1", "vadd v2, v17, 1", 6, &Seen::register_stalls},
      {"vmov v17, 1", "vadd v2, id, v17", 6, &Seen::register_stalls},
      {"vmov v1, 1", "vmul v2, id, v1", 6, &Seen::register_stalls},
      {"vmov v1, 1", "route v1", 6, &Seen::register_stalls},
      {"vmov v1, 1", "vmov v2, [v1]", 9, &Seen::register_stalls},
      {"vmov v1, 1", "vmov [v1], 2", 2, &Seen::register_stalls},
      {"vmov v17, 1", "vadd.mul [v1], v1, [v1], v1", 1, &Seen::register_stalls},
      {"vmov v0, 1", "vadd v1, v0, v0", 1, &Seen::register_stalls},
      {"vmov v1, 1", "vmov v1, 2", 1, &Seen::register_stalls},
      {"vmov [3], 1", "vadd v1, [3], 1", 8, &Seen::memory_stalls},
      {"vmov [3], 1", "vadd v1, id, [67]", 8, &Seen::memory_stalls},
      {"vmov [3], 1", "route [3]", 8, &Seen::memory_stalls},
      {"vmov [v1 + 3], 1", "vadd v2, [4], 1", 8, &Seen::memory_stalls},
      {"vmov [v1 + 3], 1", "vmov v2, [v3 + 4]", 8, &Seen::memory_stalls},
      {"vmov [v1 + 3], 1", "vmov v2, [v1 + 3]", 8, &Seen::memory_stalls},
      {"vmov [3], 1", "vadd v1, [4], 1", 1, &Seen::memory_stalls},
      {"lut 1", "cdpe v1", kLookup, &Seen::table_stalls},
      {"lut 1", "route left", kLookup, &Seen::table_stalls},
      {"lut 1", "lut 2", kLookup, &Seen::table_stalls},
      {"lut 1", "lutwrite 1, 2", kLookup, &Seen::table_stalls},
      {"vmov columns, id", "vmov sum, id", ArrayBench::kSide, &Seen::table_stalls},
      {"vmov columns, id", "vfirst.eq", ArrayBench::kSide, &Seen::table_stalls},
      {"vmov sum, id", "vmov columns, id", 1, &Seen::table_stalls},
      {"vcmp id, 1", "vmac.lt acc, id, 2", 1, &Seen::table_stalls},
      {"route 1", "vmov v1, left", 1, &Seen::table_stalls},
  }));
  ArrayBench bench;
  for (int between = 0; between < 10; ++between) {
    CAPTURE(pair.first, pair.second, between);
    const Seen& seen = bench.run(pair.first + "\n" + repeated("vmov acc, 1", between) + pair.second);
    const int stalls = std::max(0, pair.distance - between - 1);
    CHECK(issue_span(seen) == between + 1 + stalls);
    CHECK(seen.*pair.cause == stalls);
    CHECK(seen.register_stalls + seen.memory_stalls + seen.table_stalls == stalls);
  }
}

TEST_CASE("vbytes waits for no c, and counts as a multiplication") {
  ArrayBench bench;
  ArrayOp op = ArrayBench::assemble("vbytes sum, id, 0x0100").front();
  op.c_kind = GENERATE(CKind::kConstant, CKind::kRegister);
  bench.send("vmov v1, 9");
  bench.send(op);
  bench.finish();
  CHECK(bench.seen().register_stalls == 0);
  CHECK(bench.seen().multiplies == 1);
  CHECK(bench.seen().results == std::vector<std::int32_t>{-120});
}

TEST_CASE("Memory as b steps aside for the store that has its port") {
  ArrayBench bench;
  bench.write(4, counting_from(40));
  for (int between = 0; between < 10; ++between) {
    const Seen& seen = bench.run("vmov [3], id\n" + repeated("vmov acc, 1", between) + "vadd [5], v0, [4]");
    CHECK(issue_span(seen) == (between == 6 ? 8 : between + 1));
    CHECK(bench.read(3) == counting_from(0));
    CHECK(bench.read(5) == counting_from(40));
  }
}

TEST_CASE("Cycles spent waiting count towards other distances") {
  ArrayBench bench;
  const Seen& seen = bench.run("vmov v1, 1\n vmov v2, 1\n vmov v3, v1\n vmov v4, v2\n vmov v5, [v1]");
  std::vector<int> times;
  for (const int cycle : seen.issues) times.push_back(cycle - seen.issues.front());
  CHECK(times == std::vector{0, 1, 6, 7, 9});
}

TEST_CASE("The queue holds all that it promises room for") {
  ArrayBench bench;
  const Seen& seen =
      bench.run("vmov v1:[0], id\n" + repeated("vadd v1, v1, 1\n vadd [0], [0], 1", 100) + "vmov [1], v1");
  CHECK(seen.cycles_without_room > 0);
  CHECK(bench.read(0) == counting_from(100));
  CHECK(bench.read(1) == counting_from(100));
}

TEST_CASE("Transfers use the second port in the cycles that instructions leave") {
  ArrayBench bench;
  bench.write(0, counting_from(1));
  bench.send("vmov acc, 0\n" + repeated("vmac acc, [0], 1\n vmac acc, [0], 2\n vmac acc, 0, 0", 100) +
             "vmac [1], 0, 0");
  for (int address = 2; address < 8; ++address) {
    bench.write(address, counting_from(1000 * address));
    CHECK(bench.read(address) == counting_from(1000 * address));
  }
  bench.finish();
  CHECK(issue_span(bench.seen()) == 301);
  const ArrayBench::Plane sums = bench.read(1);
  for (std::size_t pe = 0; pe < sums.size(); ++pe) CHECK(sums[pe] == 300 * (pe + 1));
}

TEST_CASE("A transfer is released once its own word's store has landed") {
  ArrayBench bench;
  bench.write(0, counting_from(500));
  bench.send("vmov v1, id");
  bench.send(ArrayBench::assemble("vadd [0], v1, 7").front(), true);
  bench.send(ArrayOp{}, true);
  while (bench.seen().releases.empty()) bench.tick();
  CHECK(bench.read(0) == counting_from(7));
  bench.finish();
  CHECK(bench.seen().releases.size() == 2);
  CHECK(bench.seen().issues.size() == 2);
}

TEST_CASE("A clear at any cycle drops the results and releases that are under way") {
  ArrayBench bench;
  const std::vector<ArrayOp> ops = ArrayBench::assemble("vmov [v1], 9\n vmov columns, id\n lut 1\n cdpe sum");
  for (int cycles = 1; cycles < 40; ++cycles) {
    for (const ArrayOp& op : ops) bench.send(op, true);
    for (int i = 0; i < cycles; ++i) bench.tick();
    bench.clear();
    bench.send("route 3\n vadd [2], v0, left\n vadd sum, [2], v0");
    bench.finish();
    CHECK(bench.seen().results == std::vector{3 * ArrayBench::kPes});
    CHECK(bench.seen().releases.empty());
  }
}

}  // namespace twistor
