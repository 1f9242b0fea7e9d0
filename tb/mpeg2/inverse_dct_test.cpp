// IEEE 1180's test of accuracy, on the microcode's inverse DCT.

#include <cmath>
#include <numbers>
#include <numeric>

#include "programs/mpeg2/mpeg2.hpp"
#include "support/data_labels.hpp"
#include "support/devices.hpp"
#include "support/driver_jobs.hpp"

namespace twistor::test {
namespace {

using mpeg2::Block;
using Reals = std::array<double, 64>;

constexpr std::size_t kBlocks = 10'000;

// Each PE transforms six blocks at a time. The last two have their own path, so the test's blocks take both in turn.
constexpr std::string_view kTransformer = R"(
.include "lib/transfers.inc"
.include "mpeg2/inverse_dct.s"
.data
batches: .word 0
.text
.procedure main
    BATCH_BYTES = PES * 2 * 6 * 64
    record_in_each_pe PES, 6 * 64, 2 * 6 * 64
    vmov [record + macroblock.has_field_dct], 0
    for batch, 0, lw(batches)
        dmaload batch * BATCH_BYTES, BLOCKS
        dmawait 0
        call transform_columns
        call transform_rows
        dmastore batch * BATCH_BYTES, SAMPLES
    end
.endprocedure
)";

std::vector<Block> microcode_inverse_dct(std::vector<Block> blocks) {
  IssDevice device({.side = TWISTOR_SIDE});
  Processor processor(device);
  const std::size_t count = blocks.size();
  const std::size_t batch = 6 * static_cast<std::size_t>(processor.geometry().pes());
  blocks.resize((count + batch - 1) / batch * batch);
  for (Block& block : blocks) {
    for (std::int16_t& value : block) value = static_cast<std::int16_t>(16 * value);
  }
  processor.load(assemble_with_library(std::string(kTransformer)));
  processor.allocate(static_cast<std::uint32_t>(sizeof(Block) * blocks.size()));
  write_records(processor, 0, blocks);
  write_word(processor, "batches", static_cast<std::uint32_t>(blocks.size() / batch));
  processor.run();

  const auto samples = read_records<std::int16_t>(processor, 0, 64 * blocks.size());
  blocks.resize(count);
  for (std::size_t n = 0; n < 64 * count; ++n) {
    const std::size_t block = n / 64 % 6;
    const std::size_t row = (block < 4 ? block / 2 * 8 : 16) + n % 64 / 8;
    const std::size_t column = block < 4 ? block % 2 * 8 + n % 8 : block - 4 + 2 * (n % 8);
    blocks[n / 64].at(n % 64) = samples[n / 384 * 384 + 16 * row + column];
  }
  return blocks;
}

// Rounded, and clipped to -limit..limit - 1.
Block exact_transform(const Block& block, bool inverse, double limit) {
  static const Reals waves = [] {
    Reals values{};
    for (int n = 0; n < 64; ++n) {
      const auto [frequency, place] = std::div(n, 8);
      values.at(static_cast<std::size_t>(n)) =
          std::cos((2 * place + 1) * frequency * std::numbers::pi / 16) * (frequency == 0 ? std::sqrt(0.125) : 0.5);
    }
    return values;
  }();
  Reals values{};
  std::ranges::copy(block, values.begin());
  for (int pass = 0; pass < 2; ++pass) {
    Reals transposed{};
    for (std::size_t n = 0; n < 64; ++n) {
      for (std::size_t k = 0; k < 8; ++k)
        transposed.at(n) += values.at(n % 8 * 8 + k) * waves.at(inverse ? 8 * k + n / 8 : n / 8 * 8 + k);
    }
    values = transposed;
  }
  Block result{};
  std::ranges::transform(values, result.begin(),
                         [=](double value) { return std::clamp(std::floor(value + 0.5), -limit, limit - 1); });
  return result;
}

TEST_CASE("the inverse DCT passes IEEE 1180") {
  const auto [low, high] = GENERATE(std::pair{-256, 255}, std::pair{-5, 5}, std::pair{-300, 300});
  const int sign = GENERATE(1, -1);
  CAPTURE(low, sign);
  std::uint32_t state = 1;
  std::vector<Block> coefficients(kBlocks);
  for (Block& block : coefficients) {
    for (std::int16_t& sample : block) {
      state = state * 1103515245 + 12345;
      sample =
          static_cast<std::int16_t>(sign * (low + static_cast<int>((state & 0x7ffffffe) / 0x1p31 * (high - low + 1))));
    }
    block = exact_transform(block, false, 2048);
  }

  const std::vector<Block> ours = microcode_inverse_dct(coefficients);
  CHECK(std::ranges::equal(ours, coefficients, {}, {}, mpeg2::golden_inverse_dct));
  Reals means{};
  Reals squares{};
  int peak = 0;
  for (std::size_t n = 0; n < kBlocks; ++n) {
    const Block exact = exact_transform(coefficients[n], true, 256);
    for (std::size_t k = 0; k < exact.size(); ++k) {
      const int error = std::clamp<int>(ours[n].at(k), -256, 255) - exact.at(k);
      peak = std::max(peak, std::abs(error));
      means.at(k) += error / double{kBlocks};
      squares.at(k) += error * error / double{kBlocks};
    }
  }
  CHECK(peak <= 1);
  CHECK(std::ranges::max(squares) <= 0.06);
  CHECK(std::accumulate(squares.begin(), squares.end(), 0.0) / 64 <= 0.02);
  CHECK(std::max(std::ranges::max(means), -std::ranges::min(means)) <= 0.015);
  CHECK(std::abs(std::accumulate(means.begin(), means.end(), 0.0)) / 64 <= 0.0015);
}

TEST_CASE("the inverse DCT gives zero for zero, and saturates alike in both models") {
  std::vector<Block> blocks(3);
  blocks[1].fill(2047);
  blocks[2].fill(-2048);
  const std::vector<Block> ours = microcode_inverse_dct(blocks);
  CHECK(ours[0] == Block{});
  CHECK(ours[1][0] > 255);
  CHECK(ours[2][0] < -256);
  CHECK(std::ranges::equal(ours, blocks, {}, {}, mpeg2::golden_inverse_dct));
}

}  // namespace
}  // namespace twistor::test
