// The portable multiplier, and the ECP5's cell that synthesis puts in its place.
#include <random>
#include <vector>

#include "Vecp5_multiplier.h"
#include "Vmultiplier.h"
#include "support/catch.hpp"

namespace twistor {
namespace {

TEMPLATE_TEST_CASE("A multiplier gives the signed product after the next clock edge", "", Vmultiplier,
                   Vecp5_multiplier) {
  constexpr std::int64_t kLowest = -(1 << 17);
  constexpr std::int64_t kFactorMask = (1 << 18) - 1;
  constexpr std::int64_t kProductMask = (std::int64_t{1} << 36) - 1;
  std::vector<std::int64_t> factors = {0, -1, kLowest, -kLowest - 1};
  for (int bit = 0; bit < 17; ++bit) factors.push_back(std::int64_t{1} << bit);
  std::minstd_rand random(1);
  while (factors.size() < 50) factors.push_back(kLowest + (static_cast<std::int64_t>(random()) & kFactorMask));

  VerilatedContext context;
  context.threads(1);
  TestType multiplier(&context);
  for (const std::int64_t x : factors) {
    for (const std::int64_t c : factors) {
      const auto before = multiplier.product_o;
      multiplier.x_i = static_cast<std::uint32_t>(x & kFactorMask);
      multiplier.c_i = static_cast<std::uint32_t>(c & kFactorMask);
      multiplier.clk_i = 0;
      multiplier.eval();
      REQUIRE(multiplier.product_o == before);
      multiplier.clk_i = 1;
      multiplier.eval();
      REQUIRE(static_cast<std::int64_t>(multiplier.product_o) == (x * c & kProductMask));
    }
  }
}

}  // namespace
}  // namespace twistor
