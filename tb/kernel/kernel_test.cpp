// Traced kernels, against the golden model and against plain loops.
#include "kernel/kernel.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "device/session.hpp"
#include "isa/names.hpp"
#include "support/devices.hpp"

namespace twistor::kernel {
namespace {

using Catch::Matchers::ContainsSubstring;

NumberType type_named(std::string_view name) { return *find_named(kNumberTypes, name); }

struct Job {
  Kernel kernel = {.serves_any_size = true};
  std::vector<Values> inputs = {};

  Expr input(std::string_view type, const Axes& axes, Values values) {
    inputs.push_back(std::move(values));
    return kernel.add_input({type_named(type), axes}).front();
  }

  // With many extremes, where a range that is wrong shows.
  Expr noise(std::string_view type, const Axes& axes, std::minstd_rand& random) {
    const auto [low, high] = range_of(type_named(type));
    Values values(static_cast<std::size_t>(shape_of(axes).size()));
    for (std::int64_t& value : values) {
      const std::array<Integer, 4> extremes = {low, high, high / 2, high / 2 + 1};
      value =
          static_cast<std::int64_t>(random() % 2 == 0 ? extremes.at(random() % 4) : low + random() % (high - low + 1));
    }
    return input(type, axes, values);
  }

  void give(const Expr& value) {
    const auto [height, width] = value.shape();
    kernel.results.push_back({{value}, value.shape().is_scalar() ? Axes{} : Axes{height, width}});
  }

  [[nodiscard]] std::vector<Values> golden() const { return golden_results(kernel, inputs); }
};

struct Outcome {
  std::vector<Values> results;
  std::uint64_t cycles = 0;
};

Outcome run_on(Device& device, const Job& job, int side) {
  Arguments arguments;
  for (std::size_t number = 0; const Input& input : job.kernel.inputs) {
    const auto size = static_cast<std::size_t>(input.type.bytes);
    std::vector<std::uint8_t> bytes;
    for (const std::int64_t value : job.inputs[number]) {
      for (std::size_t byte = 0; byte < size; ++byte) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * byte)));
    }
    arguments.buffers[job.kernel.input_name(number++)] = {
        {std::string(input.type.name), size, {input.axes.begin(), input.axes.end()}}, bytes};
  }
  Session session(device);
  const Program program = test::assemble_with_library(assembly_of(job.kernel, {.side = side}), side);
  const Reply reply = session.run(program, arguments);
  Outcome outcome{{}, reply.stats.cycles};
  for (const Result& result : job.kernel.results) {
    const std::string name = Kernel::result_name(outcome.results.size());
    const auto take = [&]<typename Element>(Element /*kind*/) {
      const std::vector<Element> elements = session.read<Element>(reply.buffers.at(name));
      outcome.results.emplace_back(elements.begin(), elements.end());
    };
    if (result.axes.empty()) {
      outcome.results.push_back({reply.result(name)});
      continue;
    }
    if (result.type().name == "u8") take(std::uint8_t{});
    if (result.type().name == "u16") take(std::uint16_t{});
    if (result.type().name == "i16") take(std::int16_t{});
    if (result.type().name == "i32") take(std::int32_t{});
    if (result.type().name == "u32") take(std::uint32_t{});
  }
  return outcome;
}

Outcome run_on_model(const Job& job, int side = 8) {
  IssDevice device({.side = side});
  return run_on(device, job, side);
}

class RandomKernel {
 public:
  explicit RandomKernel(std::uint32_t seed) : random_(seed) {}

  Job job(int widest) {
    const int width = 1 + below(below(2) == 0 ? widest : 40);
    const int height = 1 + below(below(2) == 0 ? 50 : 6);
    shape_ = {height, width};
    Job made;
    made.kernel.serves_any_size = serves_any_size_ = below(2) == 0;
    for (int count = 1 + below(2); count > 0; --count) {
      pool_.push_back(made.noise(name_list("u8", "u16", "i16", "i32").at(random_() % 4), {height, width}, random_));
    }
    for (int steps = 3 + below(25); steps > 0; --steps) {
      try {
        pool_.push_back(broadcast(operation(), shape_));
      } catch (const KernelError&) {  // too wide, so another is tried
        ++steps;
      }
    }
    for (int count = 1 + below(3); count > 0; --count) {
      const Expr value = count == 1 ? pool_.back() : any();
      const bool fits =
          range_of(type_named("i32")).contains(value.range()) || range_of(type_named("u32")).contains(value.range());
      const Expr result = fits ? value : value >> (17 + below(8));
      made.give(below(5) == 0 ? total(result) : result);
    }
    return made;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  Expr any() {
    return pool_.rbegin()[below(below(2) == 0 ? std::min<int>(2, static_cast<int>(pool_.size()))
                                              : static_cast<int>(pool_.size()))];
  }
  int step() { return below(3) == 0 ? 0 : below(4) == 0 ? below(19) - 9 : below(3) - 1; }

  std::int64_t number() {
    const std::int64_t power = std::int64_t{1} << below(below(3) == 0 ? 24 : 9);
    return (below(2) == 0 ? power - below(2) : below(static_cast<int>(power))) * (below(4) == 0 ? -1 : 1);
  }

  Border border() { return below(3) == 0 ? Border{static_cast<Border::Mode>(below(4)), number()} : Border{}; }
  Expr moved(const Expr& a) { return offset(a, step(), step(), border()); }

  Expr of_whole(const Expr& a) {
    if (below(2) == 0) return scan(a, Fold::kSum, below(2), true);
    return gather(count(a & 31, 32), broadcast(0, shape_), any() & 31);
  }

  Expr weighted_sum() {
    Expr sum = number();
    for (int terms = below(14); terms >= 0; --terms) {
      const Expr term = below(2) == 0 ? any() : moved(pool_.front());
      sum = sum + (below(4) == 0 ? term * any() : term * (below(2) == 0 ? 1 - 2 * below(2) : number()));
    }
    return sum;
  }

  Expr looked_up(const Expr& a) {
    std::vector<std::int64_t> table(16);
    for (std::int64_t& entry : table) entry = number();
    return lookup(table, (a & 7) + 5);
  }

  // Two states, of which one travels, and a table that is read past its ends.
  Expr looped(const Expr& a) {
    constexpr Range kHeld = {-3000, 70000};
    const Expr row = counter(1 + below(4));
    const Expr table = tabulated(row, {offset(a ^ row, below(3) - 1, step(), border())});
    const Expr round = counter(1 + below(5));
    const Expr first = state(kHeld, shape_);
    const Expr second = state(kHeld, shape_);
    const auto held = [&](const Expr& value) { return minimum(maximum(value, -3000), 70000); };
    const Expr next = offset(first, 0, below(5) - 2, border()) - entry(table, 0, round + (below(3) - 1));
    const std::vector<Expr> ended = counted_loop(
        round,
        {{first, held(a), held(next)}, {second, held(any()), held(where(first < any(), second + round, first))}});
    return ended[0] - moved(ended[1]);
  }

  Expr operation() {
    const Expr a = any();
    const Expr b = below(3) == 0 ? number() : any();
    const int shift = below(below(2) == 0 ? 9 : 34);
    // clang-format off
    switch (below(28)) {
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
      case 21: return below(2) == 0 ? a / b : a % b;
      case 22: return root(abs(a));
      case 23: return serves_any_size_ ? a - total(abs(a), Fold::kGreatest) : of_whole(a);
      case 24: return serves_any_size_ ? a : gather(a, coordinate(0, shape_) + (b & 3), coordinate(1, shape_) * step(), border());
      case 25: return looped(a);
      default: return moved(a);
    }
    // clang-format on
  }

  std::minstd_rand random_;
  std::vector<Expr> pool_;
  Shape shape_;
  bool serves_any_size_ = false;
};

TEST_CASE("Random kernels give the golden model's results on images of any size") {
  const char* wanted = std::getenv("KERNEL_SEEDS");
  const auto seeds = static_cast<std::uint32_t>(wanted == nullptr ? 40 : std::stoul(wanted));
  for (std::uint32_t seed = 1; seed <= seeds; ++seed) {
    const Job job = RandomKernel(seed).job(400);
    CAPTURE(seed, job.kernel.inputs[0].axes);
    CHECK((run_on_model(job, seed % 8 == 0 ? 16 : 4).results == job.golden()));
  }
}

TEST_CASE("The RTL runs random kernels too") {
  for (const std::uint32_t seed : {101U, 102U}) {
    const Job job = RandomKernel(seed).job(90);
    CHECK((run_on(*make_rtl_device({}), job, TWISTOR_SIDE).results == job.golden()));
  }
}

TEST_CASE("Each stage repeats its own edge, and arithmetic is that of exact integers") {
  Job job;
  const Expr p = job.input("u8", {1, 4}, {10, 20, 50, 40});
  const Expr slope = offset(p, 0, 1) - p;
  for (const Expr& result : {offset(slope, 0, -1) + 100, (p - 40) / 7 + 10, total(p * p * p)}) job.give(result);
  const std::vector<Values> expected = {{110, 110, 130, 90}, {5, 7, 11, 10}, {1000 + 8000 + 125000 + 64000}};
  CHECK((job.golden() == expected));
  for (const int side : {4, 8, 16}) CHECK((run_on_model(job, side).results == expected));
}

TEST_CASE("What does not fit is refused with its line and its range") {
  Job job;
  const Expr p = job.input("u16", {1, 1}, {0});
  const auto compile = [&](const Expr& result) {
    Job one = job;
    one.give(result);
    return assembly_of(one.kernel, {});
  };
  traced_line = "wide.py:7";
  const Expr wide = p << 17;
  traced_line = "cube.py:3";
  CHECK_THROWS_WITH(p * p * p * 2, ContainsSubstring("cube.py:3: ") && ContainsSubstring("0..562924184010750"));
  CHECK_THROWS_WITH(compile(wide), ContainsSubstring("wide.py:7: the result has the range 0..8589803520"));
  CHECK_THROWS_WITH(lookup({1, 2, 3}, p & 3), ContainsSubstring("0..3, but the table has 3"));
  CHECK_THROWS_WITH(p >> (p - 1), ContainsSubstring("-1..65534"));
  CHECK_THROWS_WITH(p / 0, ContainsSubstring("by zero"));
  CHECK_THROWS_WITH(compile(offset(p, 200, 0) + offset(p, -200, 200)), ContainsSubstring("local memory"));
  std::vector<std::int64_t> table(2048);
  table[1] = 1;
  CHECK_THROWS_WITH(compile(lookup(table, p & 2047)), ContainsSubstring("tables need 2048"));
}

TEST_CASE("More values than registers go to local memory") {
  std::minstd_rand random;
  Job job;
  const Expr p = job.noise("u8", {9, 20}, random);
  std::vector<Expr> values;
  values.reserve(49);
  for (int n = 0; n < 49; ++n) values.push_back(offset(p, n / 7 - 3, n % 7 - 3) ^ n);
  Expr forward = p;
  for (const Expr& value : values) forward = maximum(forward - 1, value);
  Expr backward = forward;
  std::ranges::reverse(values);
  for (const Expr& value : values) backward = minimum(backward + 1, value);
  job.give(backward);
  CHECK_THAT(assembly_of(job.kernel, {}), ContainsSubstring("spilled("));
  CHECK((run_on_model(job, 4).results == job.golden()));
}

TEST_CASE("A median and a 7x7 filter are as fast as promised") {
  std::minstd_rand random;
  Job job;
  const Expr p = job.noise("u8", {480, 640}, random);
  const auto vga_cycles = [&](const Expr& result) {
    job.kernel.results.clear();
    job.give(result);
    return run_on_model(job).cycles;
  };
  const auto middle = [](const Expr& a, const Expr& b, const Expr& c) {
    return maximum(minimum(a, b), minimum(maximum(a, b), c));
  };
  const Expr low = minimum(minimum(offset(p, -1, 0), offset(p, 1, 0)), p);
  const Expr mid = middle(offset(p, -1, 0), offset(p, 1, 0), p);
  const Expr high = maximum(maximum(offset(p, -1, 0), offset(p, 1, 0)), p);
  CHECK(vga_cycles(middle(maximum(maximum(offset(low, 0, -1), low), offset(low, 0, 1)),
                          middle(offset(mid, 0, -1), mid, offset(mid, 0, 1)),
                          minimum(minimum(offset(high, 0, -1), high), offset(high, 0, 1)))) <= 220'000);

  Expr sum = 0;
  for (int n = 0; n < 49; ++n) sum = sum + (3 * n - 70) * offset(p, n / 7 - 3, n % 7 - 3);
  CHECK(vga_cycles(sum >> 6) <= 400'000);
}

}  // namespace
}  // namespace twistor::kernel
