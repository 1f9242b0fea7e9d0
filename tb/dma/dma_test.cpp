// Bench checks every access against the manual's formula as it happens. These tests choose what happens.
#include <numeric>

#include "dma_bench.hpp"
#include "support/catch.hpp"

namespace twistor::dma_test {
namespace {

constexpr uint32_t kWindow = BenchOptions{}.window_size;

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}
  uint32_t any() { return static_cast<uint32_t>(random_()); }
  uint32_t below(uint32_t limit) { return any() % limit; }
  uint32_t one_of(std::initializer_list<uint32_t> values) {
    return std::data(values)[below(static_cast<uint32_t>(values.size()))];
  }

 private:
  std::mt19937 random_;
};

BenchOptions random_surroundings(int side, uint32_t seed) {
  Dice dice(seed);
  return {.side = side,
          .seed = seed,
          .memory = {.latency = static_cast<int>(dice.one_of({1, 4, 30, 90})),
                     .bursts_in_flight = static_cast<int>(dice.one_of({1, 8, 8, 40})),
                     .cycles_per_beat = static_cast<int>(dice.one_of({1, 1, 1, 3})),
                     .stall_percent = static_cast<int>(dice.one_of({0, 10, 60})),
                     .seed = seed},
          .window_base = dice.one_of({0, 0x7fff'd000, 0xffff'0000}),
          .lane_free_percent = dice.one_of({100, 80, 20}),
          .lane_latency = dice.one_of({0, 0, 1, 8}),
          .release_percent = dice.one_of({100, 100, 2})};
}

// A legal command. Most start near one of a few places, so that order matters and bursts meet 4 KiB boundaries.
Command random_command(Dice& dice, Sizes sizes, bool store) {
  Command command{.store = store,
                  .element = static_cast<Element>(dice.one_of({0, 0, 0, 0, 1, 1, 1, 2})),
                  .internal = dice.any() & dice.one_of({0x0003'001f, 0xffff'ffff}),
                  .length = static_cast<uint16_t>(dice.below(dice.one_of({6, 20, 50, 300}))),
                  .rows = static_cast<uint16_t>(dice.one_of({0, 1, 1, 1, 1, 2, 2, 3, 4, 5})),
                  .run = static_cast<uint16_t>(dice.one_of({0, 1, 2, 3, dice.below(12), dice.below(70), dice.any()})),
                  .row_step = static_cast<uint16_t>(dice.one_of({0, 10, dice.any()})),
                  .row_pe = static_cast<uint16_t>(dice.one_of({0, 1, 8, dice.any()}))};
  const uint32_t align = command.element == Element::kBytes ? ~0U : ~1U;
  command.external = (dice.one_of({8000, 12200, 8000 + dice.below(20'000)}) + dice.below(200)) & align;
  command.stride = (dice.one_of({dice.below(20), dice.below(1400)}) * dice.one_of({1, ~0U})) & align;
  if (command.element == Element::kData) {
    const uint32_t spare_words = sizes.data_bytes / 2 - uint32_t{command.length} * command.rows;
    command.internal = 2 * dice.one_of({0, spare_words, dice.below(spare_words + 1)});
  }
  return command;
}

void queue_random(Bench& bench, Dice& dice, size_t count) {
  bool store = dice.below(2) == 0;
  for (size_t i = 0; i < count; ++i) {
    if (dice.below(5) == 0) store = !store;
    bench.queue(random_command(dice, bench.sizes(), store));
  }
}

void require_finishes(Bench& bench, size_t commands) {
  bench.finish();
  REQUIRE(bench.outputs().idle);
  REQUIRE(bench.finished() == commands);
}

void require_recovers(Bench& bench) {
  bench.clear();
  bench.queue({.external = 2, .length = 70, .run = 3});
  bench.queue({.store = true, .external = 500, .length = 70, .run = 3});
  require_finishes(bench, 2);
}

// Of the elements that the commands move, per cycle from the first command to idle.
double rate(const std::vector<Command>& commands, const BenchOptions& options = {}) {
  Bench bench(options);
  double elements = 0;
  for (const Command& command : commands) {
    bench.queue(command);
    elements += command.length * command.rows;
  }
  const uint64_t cycles = bench.finish();
  REQUIRE(bench.finished() == commands.size());
  return elements / static_cast<double>(cycles);
}

std::vector<Command> image_rows(bool store, Element element, uint16_t run) {
  std::vector<Command> commands;
  commands.reserve(24);
  for (uint32_t row = 0; row < 24; ++row)
    commands.push_back({store, element, 6 + 1282 * row, 10 * row, 640, 1, 0, run});
  return commands;
}

std::vector<Command> window_per_pe(uint16_t length, uint16_t rows) {
  std::vector<Command> commands;
  commands.reserve(64);
  for (uint32_t pe = 0; pe < 64; ++pe) {
    commands.push_back({false, Element::kWords, 74 * pe, pe << 16, length, rows, 1280, 0, length, 0});
  }
  return commands;
}

TEST_CASE("The reference places elements as the manual's layouts say") {
  Reference reference{{16, 8, 0}, {std::vector<uint8_t>(80), std::vector<uint16_t>(size_t{16} * 8), {}}};
  std::iota(reference.memories.window.begin(), reference.memories.window.end(), 0);
  reference.run({false, Element::kBytes, 1, 15 << 16 | 7, 34, 2, 40, 2, 4, 4});
  const auto at = [&](size_t pe, size_t address) { return reference.memories.local[pe * 8 + address]; };
  CHECK(at(15, 7) == 1);
  CHECK(at(15, 0) == 2);   // the address wraps
  CHECK(at(0, 7) == 3);    // and so does the PE
  CHECK(at(15, 1) == 33);  // the second round
  CHECK(at(3, 3) == 41);   // the second row
}

TEST_CASE("Random transfers match the manual under random delays") {
  const int side = GENERATE(4, 8, 16);
  for (uint32_t seed = 0; seed < 16; ++seed) {
    Bench bench(random_surroundings(side, seed + 100 * static_cast<uint32_t>(side)));
    Dice dice(seed);
    queue_random(bench, dice, 120);
    require_finishes(bench, 120);
  }
}

TEST_CASE("Every short row works at every alignment and run") {
  const bool store = GENERATE(false, true);
  const Element element = GENERATE(Element::kWords, Element::kBytes);
  Bench bench({.side = 4, .memory = {.latency = 1}});
  const uint32_t size = element == Element::kBytes ? 1 : 2;
  for (uint16_t run = 0; run < 10; ++run) {
    for (uint16_t length = 1; length < 18; ++length) {
      bench.queue({store, element, 4096 - 8, 0, length, 8, size, run, 3, 1});
    }
  }
  require_finishes(bench, 170);
}

TEST_CASE("The largest counts work") {
  Bench bench({.side = 16, .memory = {.latency = 1}, .window_size = 131'072});
  const bool store = GENERATE(false, true);
  bench.queue({.store = store, .external = 2, .length = 65535, .run = 0});
  bench.queue({.store = store, .element = Element::kBytes, .external = 3, .length = 65535, .run = 65534});
  bench.queue({.store = store, .length = 1, .rows = 65535, .stride = 2, .row_step = 1, .row_pe = 1});
  bench.queue({.store = store, .element = Element::kData, .length = 32768});
  require_finishes(bench, 4);
}

TEST_CASE("Commands wait for their release, and the queue says when it is full") {
  Bench bench({.release_percent = 0});
  for (uint32_t i = 0; i < 700; ++i) bench.queue({.external = 2 * i, .internal = i << 16, .length = 3});
  bench.run(800);
  CHECK(bench.sent() >= 512 - 6);  // the first needs six dmasets
  CHECK(!bench.outputs().room);
  CHECK(bench.read_beats() == 0);
  bench.options().release_percent = 100;
  require_finishes(bench, 700);
}

TEST_CASE("Lanes that are not served lose nothing and never hold up the bus") {
  const bool store = GENERATE(false, true);
  const uint16_t length = GENERATE(as<uint16_t>{}, 1, 400);
  const size_t commands = length == 1 ? 1500 : 30;
  Bench bench({.lane_free_percent = 0});
  for (size_t i = 0; i < commands; ++i) bench.queue({.store = store, .length = length, .run = 50});
  bench.run(8000);
  CHECK(bench.finished() == 0);
  CHECK(bench.bus_quiet());
  bench.options().lane_free_percent = 100;
  require_finishes(bench, commands);
  CHECK(bench.bus_waits() == 0);
}

TEST_CASE("Rows may touch both ends of the window and of data memory") {
  const bool store = GENERATE(false, true);
  Bench bench({.side = 4});
  bench.queue({store, Element::kBytes, kWindow - 9, 0, 9, 2, 9 - kWindow});
  bench.queue({store, Element::kWords, kWindow - 11, 0, 5, 1, 1});  // the odd stride is never used
  bench.queue({store, Element::kData, 0, 3000 - 40, 10, 2, 64});
  bench.queue({store, Element::kData, 0xffff'ffff, 0xffff'ffff, 0, 5});  // no row, so no fault
  bench.queue({store, Element::kWords, 0xffff'ffff, 0, 5, 0});
  require_finishes(bench, 5);
}

TEST_CASE("A bad row faults after the earlier commands, and nothing after it moves") {
  const std::vector<Command> bad_commands = {
      {false, Element::kBytes, kWindow - 9, 0, 10},
      {false, Element::kWords, kWindow - 9, 0, 5},
      {false, Element::kBytes, 0xffff'fffc, 0, 8},  // its end wraps into the window
      {false, Element::kWords, 0x8000'0000, 0, 1},
      {false, Element::kWords, 0, 0, 0x8001},
      {false, Element::kWords, 100, 0, 8, 3, 0U - 60},
      {false, Element::kWords, 0, 0, 8, 9, 10'000},
      {false, Element::kWords, 1, 0, 8},
      {false, Element::kWords, 0, 0, 8, 2, 17},
      {false, Element::kData, 1, 0, 8},
      {false, Element::kData, 0, 1, 8},
      {false, Element::kData, 0, 3000 - 38, 10, 2},
      {false, Element::kData, 0, 0x1'0000, 1},
      {false, Element::kData, 0, 0x1'fffe, 2},
      {false, Element::kData, 0, 0x2'0000, 1},
      {false, Element::kData, 0, 0x8000'0000, 1},
  };
  const bool store = GENERATE(false, true);
  Bench bench(random_surroundings(4, 7));
  Dice dice(7);
  for (Command bad : bad_commands) {
    bad.store = store;
    CAPTURE(store, bad.external, bad.internal, bad.length);
    bench.clear();
    queue_random(bench, dice, 3);
    bench.queue(bad);
    queue_random(bench, dice, 3);
    bench.finish();
    bench.run(400);
    REQUIRE(bench.outputs().range_fault);
    REQUIRE(bench.finished() == 3);
    require_recovers(bench);
  }
}

TEST_CASE("An empty window allows nothing") {
  Bench bench({.window_size = 0});
  bench.queue({.element = Element::kBytes, .length = 1});
  bench.finish();
  CHECK(bench.outputs().range_fault);
}

TEST_CASE("An error response faults, and its command never finishes") {
  const bool store = GENERATE(false, true);
  const Element element = GENERATE(Element::kWords, Element::kBytes, Element::kData);
  const uint32_t bad_byte = GENERATE(2000U, 2040U, 2096U);  // first, middle and last beat
  BenchOptions options = random_surroundings(8, bad_byte);
  options.memory.error_base = options.window_base + bad_byte;
  options.memory.error_bytes = 1;
  Bench bench(options);
  const uint16_t length = element == Element::kBytes ? 100 : 50;
  for (uint32_t i = 0; i < 38; ++i) bench.queue({store, element, 1000 * i, 0, length, 1, 0, 3});
  bench.finish();
  bench.run(5000);
  CHECK(bench.outputs().bus_fault);
  CHECK(bench.finished() == 2);
  CHECK(bench.bus_quiet());
  CHECK(bench.read_beats() + bench.write_beats() < uint64_t{13} * 22);  // only what was in flight
  require_recovers(bench);
}

TEST_CASE("A clear or a reset at any cycle leaves the bus clean and the unit ready") {
  const bool reset = GENERATE(false, true);
  const bool store = GENERATE(false, true);
  Bench bench({.side = 4, .memory = {.latency = 6, .stall_percent = 20}, .window_size = 2000, .lane_latency = 8});
  for (uint64_t cycles = 0; cycles < 150; ++cycles) {
    bench.queue({store, Element::kWords, 2, 0, 70, 2, 200, 5});
    bench.queue({store, Element::kBytes, 3, 0, 9, 2, 200, 1});
    bench.run(cycles);
    reset ? bench.reset() : bench.clear();
    bench.queue({cycles % 2 == 0, Element::kWords, 6, 0, 21, 1, 0, 2});
    require_finishes(bench, 1);
    bench.clear();
  }
}

TEST_CASE("Random clears disturb no later transfer") {
  const int side = GENERATE(4, 8, 16);
  for (uint32_t seed = 0; seed < 8; ++seed) {
    Bench bench(random_surroundings(side, seed + 1000 * static_cast<uint32_t>(side)));
    Dice dice(seed);
    for (int round = 0; round < 30; ++round) {
      queue_random(bench, dice, 8);
      bench.run(dice.below(dice.one_of({4, 100, 800})));
      bench.clear();
    }
    queue_random(bench, dice, 8);
    require_finishes(bench, 8);
  }
}

TEST_CASE("Image rows move at nearly four elements a cycle", "[rate]") {
  const bool store = GENERATE(false, true);
  const Element element = GENERATE(Element::kWords, Element::kBytes);
  const uint16_t run = GENERATE(as<uint16_t>{}, 1, 2, 3, 5, 10);
  CAPTURE(store, element, run);
  CHECK(rate(image_rows(store, element, run)) > 3.85);
}

TEST_CASE("Lanes that are seldom free use every chance", "[rate]") {
  const bool store = GENERATE(false, true);
  CHECK(rate(image_rows(store, Element::kWords, 10), {.lane_free_percent = 20}) > 0.78);
}

TEST_CASE("Windows for one PE after another keep all lanes busy", "[rate]") {
  CHECK(rate(window_per_pe(48, 20)) > 3.55);
  CHECK(rate(window_per_pe(24, 12)) > 3.35);
  // Short rows are bound by the bursts that the memory keeps in flight.
  CHECK(rate(window_per_pe(10, 4)) > 2.1);
  CHECK(rate(window_per_pe(10, 4), {.memory = {.latency = 10}}) > 2.6);
  CHECK(rate(window_per_pe(48, 20), {.lane_free_percent = 50}) > 1.9);
}

TEST_CASE("Records for all PEs move on all lanes at once", "[rate]") {
  const bool store = GENERATE(false, true);
  CAPTURE(store);
  CHECK(rate({4, {store, Element::kWords, 0, 0, 64, 64, 128, 0, 0, 1}}) > 3.85);
  CHECK(rate({4, {store, Element::kWords, 0, 0, 16, 64, 32, 0, 0, 1}}) > 3.2);
}

TEST_CASE("A small transfer takes little more than the memory's latency", "[rate]") {
  Bench bench;
  bench.queue({.store = GENERATE(false, true), .element = Element::kData, .length = 8});
  CHECK(bench.finish() < 75 + 6);  // with its six dmasets
}

TEST_CASE("A narrow memory is kept busy", "[rate]") {
  const bool store = GENERATE(false, true);
  CHECK(rate(image_rows(store, Element::kWords, 10), {.memory = {.cycles_per_beat = 4}}) > 0.98);
}

}  // namespace
}  // namespace twistor::dma_test
