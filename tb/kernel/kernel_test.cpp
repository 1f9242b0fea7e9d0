// Traced kernels, against the golden model and against plain loops.
#include "kernel/kernel.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "support/devices.hpp"

namespace twistor::kernel {
namespace {

using Catch::Matchers::ContainsSubstring;

// With many extremes, where a range that is wrong shows.
Raster noise(Type type, int width, int height, std::minstd_rand& random) {
  Raster image{type, width, height};
  for (int byte = 0; byte < width * height * bytes_of(type); ++byte) {
    constexpr std::array<std::uint8_t, 4> kExtremes = {0, 0xff, 0x80, 0x7f};
    image.bytes.push_back(random() % 2 == 0 ? kExtremes.at(random() % 4) : static_cast<std::uint8_t>(random()));
  }
  return image;
}

Measured<std::vector<Output>> run_on(Device& device, const Job& job, int side) {
  Processor processor(device);
  return device_outputs(processor, test::assemble_with_library(assembly_of(job.kernel, {.side = side}), side), job, {});
}

Measured<std::vector<Output>> run_on_model(const Job& job, int side = 8) {
  IssDevice device({.side = side});
  return run_on(device, job, side);
}

class RandomKernel {
 public:
  explicit RandomKernel(std::uint32_t seed) : random_(seed) {}

  Job job(int widest) {
    const int width = 1 + below(below(2) == 0 ? widest : 40);
    const int height = 1 + below(below(2) == 0 ? 50 : 6);
    Job made;
    for (int count = 1 + below(2), number = 0; number < count; ++number) {
      made.kernel.inputs.push_back(static_cast<Type>(below(3)));
      made.images.push_back(noise(made.kernel.inputs.back(), width, height, random_));
      pool_.push_back(input(number, made.kernel.inputs.back()));
    }
    for (int steps = 3 + below(25); steps > 0; --steps) {
      try {
        pool_.push_back(operation());
      } catch (const KernelError&) {  // too wide, so another is tried
        ++steps;
      }
    }
    for (int count = 1 + below(3); count > 0; --count) {
      const Expr value = count == 1 ? pool_.back() : any();
      const bool fits = range_of(Type::kI32).contains(value.range()) || range_of(Type::kU32).contains(value.range());
      made.kernel.results.push_back({fits ? value : value >> (17 + below(8)), below(5) == 0});
    }
    return made;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  Expr any() {
    return pool_.rbegin()[below(below(2) == 0 ? std::min<int>(2, static_cast<int>(pool_.size()))
                                              : static_cast<int>(pool_.size()))];
  }
  int offset() { return below(3) == 0 ? 0 : below(4) == 0 ? below(19) - 9 : below(3) - 1; }

  std::int64_t number() {
    const std::int64_t power = std::int64_t{1} << below(below(3) == 0 ? 24 : 9);
    return (below(2) == 0 ? power - below(2) : below(static_cast<int>(power))) * (below(4) == 0 ? -1 : 1);
  }

  Expr weighted_sum() {
    Expr total = Operand(number());
    for (int terms = below(14); terms >= 0; --terms) {
      const Expr term = below(2) == 0 ? any() : pool_.front()(offset(), offset());
      total = total + (below(4) == 0 ? term * any() : term * (below(2) == 0 ? 1 - 2 * below(2) : number()));
    }
    return total;
  }

  Expr looked_up(const Expr& a) {
    std::vector<std::int64_t> table(16);
    for (std::int64_t& entry : table) entry = number();
    return lookup(table, (a & 7) + 5);
  }

  Expr operation() {
    const Expr a = any();
    const Expr b = below(3) == 0 ? Operand(number()) : Operand(any());
    const int shift = below(below(2) == 0 ? 9 : 34);
    // clang-format off
    switch (below(24)) {
      case 0: return a + b;
      case 1: return b - a;
      case 2: return a * b;
      case 3: return a >> shift;
      case 4: return (weighted_sum() + (std::int64_t{1} << shift) / 2) >> shift;
      case 5: return a << shift;
      case 6: return a & b;
      case 7: return a | b;
      case 8: return a ^ b;
      case 9: return minimum(a, b);
      case 10: return maximum(b, a);
      case 11: return abs(a - b);
      case 12: return where(a < b, any(), b);
      case 13: return where(a, b, number());
      case 14: return (b >= a) - unequal(a & 3, b & 3);
      case 15: return a / (1 + below(300));
      case 16: return a % (1 + below(300));
      case 17: return looked_up(a);
      case 18: return weighted_sum();
      case 19: return below(2) == 0 ? a >> (b & 15) : a << (b & 5);
      case 20: return (a - b) * (a + any()) - 2 * (a * a);
      default: return a(offset(), offset());
    }
    // clang-format on
  }

  std::minstd_rand random_;
  std::vector<Expr> pool_;
};

TEST_CASE("Random kernels give the golden model's results on images of any size") {
  const char* wanted = std::getenv("KERNEL_SEEDS");
  const auto seeds = static_cast<std::uint32_t>(wanted == nullptr ? 40 : std::stoul(wanted));
  std::uint32_t refused = 0;
  for (std::uint32_t seed = 1; seed <= seeds; ++seed) {
    const Job job = RandomKernel(seed).job(400);
    CAPTURE(seed, job.images[0].width, job.images[0].height);
    try {
      CHECK((run_on_model(job, 4).result == golden_outputs(job)));
    } catch (const KernelError& error) {
      CHECK_THAT(error.what(), ContainsSubstring("local memory"));
      ++refused;
    }
  }
  CHECK(refused <= seeds / 10);
}

TEST_CASE("The RTL runs random kernels too") {
  for (const std::uint32_t seed : {101U, 102U}) {
    const Job job = RandomKernel(seed).job(90);
    CHECK((run_on(*make_rtl_device({}), job, TWISTOR_SIDE).result == golden_outputs(job)));
  }
}

TEST_CASE("Each stage repeats its own edge, and arithmetic is that of exact integers") {
  const Expr p = input(0, Type::kU8);
  const Expr slope = p(0, 1) - p;
  const Job job{{{Type::kU8}, {{slope(0, -1) + 100}, {(p - 40) / 7 + 10}, {p * p * p, true}}},
                {{Type::kU8, 4, 1, {10, 20, 50, 40}}}};
  const std::vector<Output> expected = {{{Type::kI16, 4, 1, {110, 0, 110, 0, 130, 0, 90, 0}}},
                                        {{Type::kU8, 4, 1, {5, 7, 11, 10}}},
                                        {.sum = 1000 + 8000 + 125000 + 64000}};
  CHECK((golden_outputs(job) == expected));
  for (const int side : {4, 8, 16}) CHECK((run_on_model(job, side).result == expected));
}

TEST_CASE("What does not fit is refused with its line and its range") {
  const Expr p = input(0, Type::kU16);
  CHECK_THROWS_WITH(p * p * p * 2, ContainsSubstring("kernel_test.cpp:") && ContainsSubstring("0..562924184010750"));
  const auto [wide, line] = std::pair(p << 17, __LINE__);
  CHECK_THROWS_WITH(type_of(wide),
                    ContainsSubstring(":" + std::to_string(line) + ": the result has the range 0..8589803520"));
  CHECK_THROWS_WITH(lookup({1, 2, 3}, p & 3), ContainsSubstring("0..3, but the table has 3"));
  CHECK_THROWS_WITH(p >> (p - 1), ContainsSubstring("-1..65534"));
  CHECK_THROWS_WITH(p / p, ContainsSubstring("positive constant"));
  CHECK_THROWS_WITH(assembly_of({{Type::kU16}, {{p(200, 0) + p(-200, 200)}}}, {}), ContainsSubstring("local memory"));
  std::vector<std::int64_t> table(2048);
  table[1] = 1;
  CHECK_THROWS_WITH(assembly_of({{Type::kU16}, {{lookup(table, p & 2047)}}}, {}),
                    ContainsSubstring("tables need 2048"));
}

TEST_CASE("More values than registers go to local memory") {
  const Expr p = input(0, Type::kU8);
  std::vector<Expr> values;
  values.reserve(49);
  for (int n = 0; n < 49; ++n) values.push_back(p(n / 7 - 3, n % 7 - 3) ^ n);
  Expr forward = p;
  for (const Expr& value : values) forward = maximum(forward - 1, value);
  Expr backward = forward;
  std::ranges::reverse(values);
  for (const Expr& value : values) backward = minimum(backward + 1, value);
  std::minstd_rand random;
  const Job job{{{Type::kU8}, {{backward}}}, {noise(Type::kU8, 20, 9, random)}};
  CHECK_THAT(assembly_of(job.kernel, {}), ContainsSubstring("spilled("));
  CHECK((run_on_model(job, 4).result == golden_outputs(job)));
}

std::uint64_t vga_cycles(const Expr& result) {
  std::minstd_rand random;
  const Job job{{{Type::kU8}, {{result}}}, {noise(Type::kU8, 640, 480, random)}};
  return run_on_model(job).stats.cycles;
}

TEST_CASE("A median and a 7x7 filter are as fast as promised") {
  const Expr p = input(0, Type::kU8);
  const auto middle = [](const Expr& a, const Expr& b, const Expr& c) {
    return maximum(minimum(a, b), minimum(maximum(a, b), c));
  };
  const Expr low = minimum(minimum(p(-1, 0), p(1, 0)), p);
  const Expr mid = middle(p(-1, 0), p(1, 0), p);
  const Expr high = maximum(maximum(p(-1, 0), p(1, 0)), p);
  CHECK(vga_cycles(middle(maximum(maximum(low(0, -1), low), low(0, 1)), middle(mid(0, -1), mid, mid(0, 1)),
                          minimum(minimum(high(0, -1), high), high(0, 1)))) <= 220'000);

  Expr total = Operand(0);
  for (int n = 0; n < 49; ++n) total = total + (3 * n - 70) * p(n / 7 - 3, n % 7 - 3);
  CHECK(vga_cycles(total >> 6) <= 400'000);
}

}  // namespace
}  // namespace twistor::kernel
