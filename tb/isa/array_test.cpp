// What the PEs do together: votes, trees, the address modifier and skewed storage.
#include <fmt/format.h>

#include <numeric>

#include "isa/bench.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

constexpr std::uint32_t kMinusOne = 0xffffffff;

TEST_CASE("Votes") {
  on_each_engine([](Bench& bench) {
    const auto votes = [&](std::string_view comparison, std::string_view condition) {
      return bench.reports(
          fmt::format("{0}\nors.all.{1}\nands.all.{1}\nvfirst.{1}\nreport_results 3", comparison, condition));
    };
    const auto last = static_cast<std::uint32_t>(bench.pes() - 1);
    CHECK(votes("vcmp id, 0", "lt") == Values{0, 0, kMinusOne});
    CHECK(votes("vcmp id, 0", "ge") == Values{1, 1, 0});
    CHECK(votes("vcmp id, 0", "gt") == Values{1, 0, 1});
    CHECK(votes("vcmp id, 9", "le") == Values{1, 0, 0});
    CHECK(votes("vcmp id, PES - 1", "eq") == Values{1, 0, last});
    CHECK(votes("vcmp id, PES - 1", "ne") == Values{1, 0, 0});
  });
}

TEST_CASE("Each PE alone can be voted for and read out") {
  on_each_engine([](Bench& bench) {
    const Halves values = scrambled(bench.pes());
    bench.write(0, values);
    Values expected;
    for (std::uint32_t pe = 0; pe < bench.pes(); ++pe) expected.insert(expected.end(), {pe, 1, 0, values[pe]});
    CHECK(bench.reports(R"(
        read_lines 0, 1
        li $t0, PES
        li $t1, 0
        loop $t0, done
        vcmp id, $t1 || addiu $t1, $t1, 1
        vfirst.eq
        ors.all.eq
        ands.all.ne
        vmov.eq.u sum, [0]
        report_results 4
    done:)") == expected);
  });
}

TEST_CASE("Adder trees") {
  on_each_engine([](Bench& bench) {
    const Halves values = scrambled(bench.pes());
    bench.write(0, values);
    // The column sums, then their total.
    const auto check_sums = [&](std::string_view instruction, const std::function<int(std::size_t)>& term) {
      INFO(instruction);
      Values sums(bench.side());
      for (std::size_t pe = 0; pe < bench.pes(); ++pe) sums[pe % bench.side()] += static_cast<std::uint32_t>(term(pe));
      sums.push_back(std::accumulate(sums.begin(), sums.end(), 0U));
      CHECK(bench.reports(fmt::format("read_lines 0, 1\nvcmp id, 6\n{}\n{}\nreport_results SIDE + 1",
                                      fmt::format(fmt::runtime(instruction), "columns"),
                                      fmt::format(fmt::runtime(instruction), "sum"))) == sums);
    };
    check_sums("vmov {}, [0]", [&](std::size_t pe) { return static_cast<std::int16_t>(values[pe]); });
    check_sums("vmov.u {}, [0]", [&](std::size_t pe) { return values[pe]; });
    check_sums("vmov.u {}, 65535", [](std::size_t /*pe*/) { return 65535; });
    check_sums("vmov {}, -32768", [](std::size_t /*pe*/) { return -32768; });
    check_sums("vmov.u.gt {}, [0]", [&](std::size_t pe) { return pe > 6 ? values[pe] : 0; });
    check_sums("vsel.lt.u {}, [0], 1", [&](std::size_t pe) { return pe < 6 ? values[pe] : 1; });
    check_sums("vmul.u.us {}, [0], 2", [&](std::size_t pe) { return std::min(2 * values[pe], 65535); });
    check_sums("vmul.u {}, [0], 2", [&](std::size_t pe) { return 2 * values[pe] % 65536; });
  });
}

TEST_CASE("The result queue keeps 32 results in order") {
  on_each_engine([](Bench& bench) {
    Values expected;
    for (std::uint32_t n = 0; n < 32; ++n) expected.push_back(n * static_cast<std::uint32_t>(bench.pes()));
    CHECK(bench.reports(".for n, 0, 32\nvmov sum, n\n.endfor\nreport_results 32") == expected);
    CHECK(bench.reports("vmov sum, 1 || pop $t0\nreport $t0") == Values{expected[1]});
  });
}

TEST_CASE("The address modifier reads and writes another word in each PE") {
  on_each_engine([](Bench& bench) {
    const std::size_t pes = bench.pes();
    const Halves before = scrambled(8 * pes);
    bench.write(0, before);
    bench.run(R"(
        read_lines 0, 8
        li $s2, 9 * LOCAL_WORDS + 10
        vand v1, id, 7
        vsub v15, v1, 20                        # negative, so that the address wraps
        vmov [8], [$s2 + 10 + v15]
        vadd [v1], v0, [v1]                     # one after the other, on the same word
        vadd v20, id, [v1]
        vadd v15:[$s2 + 10 + v15], v20, 1000    # the store takes the index from before
        vmov [9], v15
        vmov v2, [3]
        vmov [10], v2
        write_lines 0, 11)");
    Halves expected = before;
    expected.resize(11 * pes);
    for (std::size_t pe = 0; pe < pes; ++pe) {
      std::uint16_t& chosen = expected[pe % 8 * pes + pe];
      expected[8 * pes + pe] = chosen;
      chosen = static_cast<std::uint16_t>(chosen + pe + 1000);
      expected[9 * pes + pe] = chosen;
      expected[10 * pes + pe] = expected[3 * pes + pe];
    }
    CHECK(bench.read(Bench::kOutput, expected.size()) == expected);
  });
}

// Position n is (n, n % (SIDE + 1)), so that x takes every phase and crosses from one local word into the next.
TEST_CASE("A skewed line or window has one pixel in every PE") {
  on_each_engine([](Bench& bench) {
    const std::size_t side = bench.side();
    const std::size_t pes = bench.pes();
    const std::size_t positions = pes + 3;
    const std::size_t width = 2 * pes + 3;
    const Halves image = scrambled(width * 2 * side);
    bench.write(0, image);
    bench.run(R"(
        .include "lib/skew.inc"
        WIDTH = 2 * PES + 3
        PITCH = skew_pitch(WIDTH)
        IMAGE = LOCAL_WORDS - 7
        x = $t0
        y = $t1
        set_shape WIDTH, 2 * SIDE, 2 * WIDTH, 0, 0, 0
        skew_transfers PITCH, $k0
        li $k1, IMAGE
        dmaload $zero, $k1
        dmawait 0
        li x, 0
        li y, 0
        li $s1, 200
    next:
        skew_line v1, v2, x, y, PITCH
        vmov [$s1], [IMAGE + v1]
        skew_window v3, v4, v5, x, y, PITCH
        vmov [$s1 + 1], [IMAGE + v3]
        vmov [$s1 + 2], v2  || addiu x, x, 1
        vmov [$s1 + 3], v4  || sltiu $t2, y, SIDE
        vmov [$s1 + 4], v5  || addiu y, y, 1
        negu $t2, $t2
        and y, y, $t2
        sltiu $t2, x, PES + 3
        bnez $t2, next
        addiu $s1, $s1, 5
        write_lines 200, 5 * (PES + 3)
    )");
    for (std::size_t x = 0; x < positions; ++x) {
      const std::size_t y = x % (side + 1);
      const Halves lines = bench.read(static_cast<std::uint32_t>(Bench::kOutput + x * 10 * pes), 5 * pes);
      Halves line(pes);
      Halves window(pes);
      Halves expected_line(pes);
      Halves expected_window(pes);
      for (std::size_t n = 0; n < pes; ++n) {
        line.at(lines[2 * pes + n]) = lines[n];
        window.at(lines[4 * pes + n] * side + lines[3 * pes + n]) = lines[pes + n];
        expected_line[n] = image[y * width + x + n];
        expected_window[n] = image[(y + n / side) * width + x + n % side];
      }
      // As many places as PEs, all filled: so no two PEs had the same.
      INFO("at " << x << ", " << y);
      REQUIRE(line == expected_line);
      REQUIRE(window == expected_window);
    }
  });
}

}  // namespace
}  // namespace twistor::test
