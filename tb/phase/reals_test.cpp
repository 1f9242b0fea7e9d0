// The control unit's single precision must give the host's bits, or the golden model could not use `float`.

#include <array>
#include <bit>
#include <random>

#include "programs/phase/golden/algebra.hpp"
#include "support/data_labels.hpp"
#include "support/devices.hpp"

namespace twistor::test {
namespace {

constexpr const char* kRealsSource = R"(
.include "lib/reals.s"
.parameters
    u32 a
    u32 b
    u32 answers(6)
.endparameters
.procedure main
    sw plus(lw(a), lw(b)), answers
    sw times(lw(a), lw(b)), answers + 4
    sw reciprocal(lw(a)), answers + 8
    sw root(lw(a)), answers + 12
    sw wide_to_real(lw(a), lw(b) >> (lw(b) & 31)), answers + 16
    sw to_real(to_whole(lw(a))), answers + 20
.endprocedure
)";

TEST_CASE("the control unit's reals round as the host's do") {
  IssDevice device({.side = 4});
  Processor processor(device);
  processor.load(assemble_with_library(kRealsSource, 4));
  std::mt19937 random(1);
  // Few bits make ties, and near exponents make cancellation.
  const auto draw = [&](std::uint32_t exponents) {
    const auto bits = static_cast<std::uint32_t>(random());
    const std::uint32_t mantissa = bits << (random() % 24) >> (random() % 2 * (random() % 32));
    const std::uint32_t size = (127 - exponents / 2 + static_cast<std::uint32_t>(random()) % exponents) << 23;
    return (bits & 0x80000000) |
           (random() % 50 == 0 ? 0 : size | ((random() % 4 == 0 ? ~mantissa : mantissa) & 0x7fffff));
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::uint32_t a_bits = draw(trial % 2 == 0 ? 60 : 2);
    const std::uint32_t b_bits = draw(2);
    write_word(processor, "a", a_bits);
    write_word(processor, "b", b_bits);
    processor.run();
    const auto a = std::bit_cast<float>(a_bits);
    const auto b = std::bit_cast<float>(b_bits);
    const std::int64_t wide = std::int64_t{static_cast<std::int32_t>(b_bits) >> (b_bits & 31)} << 32 | a_bits;
    const std::array expected{a + b,
                              a * b,
                              phase::reciprocal(a),
                              phase::root(a),
                              static_cast<float>(wide),
                              static_cast<float>(static_cast<std::int32_t>(a))};
    for (std::uint32_t n = 0; n < expected.size(); ++n) {
      CAPTURE(a_bits, b_bits, n);
      REQUIRE(read_word(processor, "answers", n) == std::bit_cast<std::uint32_t>(expected.at(n)));
    }
  }
}

}  // namespace
}  // namespace twistor::test
