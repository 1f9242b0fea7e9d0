#include "kernel/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "isa/timing.hpp"
#include "kernel/selector.hpp"

namespace twistor::kernel {
namespace {

constexpr int kWidestBlock = 32;
constexpr int kMostRows = 32;  // more would only lengthen the first load and the last store, which nothing hides
constexpr int kAddressable = 1 << (kOffsetBits - 1);
constexpr int kLongestSweep = 12000;  // words by the estimate, and well within what a procedure may have
constexpr int kLongestTransfer = 0xffff;
constexpr std::size_t kMostColumnWidths = 5;  // each takes a base register, as do the inputs and the stages
constexpr int kBoxPixels = 5;                 // for each pixel: enough to shrink an image by 2, or to turn it
constexpr Shape kUsualShape = {480, 640};

// Rough cycles and words, only to compare tilings and sweeps.
constexpr double kToStartSweep = 500;
constexpr double kToStartLoop = 40;
constexpr double kToStartPlane = 30;
constexpr double kToFetchInEachPe = 25;
constexpr double kToBoundPixel = 10;
constexpr int kBoxSlant = 2;
constexpr double kToFetchWord = 6;  // of a program that is too long for control memory
constexpr int kWordsForPlane = 40;
constexpr int kWordsForSink = 12;
constexpr int kWordsForWindow = 120;

class Tiler {
 public:
  Tiler(const Sweep& sweep, const Geometry& geometry, const Table<Code>& codes, int spilled_words)
      : sweep_(sweep),
        pes_(geometry.pes()),
        room_(std::min(geometry.local_words, kAddressable)),
        spilled_words_(spilled_words) {
    int words = kWordsForPlane * static_cast<int>(sweep.planes.size()) + kWordsForSink * sweep.sinks.count() +
                kWordsForWindow * sweep.windows.count();
    for (const Code& code : codes) {
      instructions_ += code.size();
      loops_ += code.size() > 0 ? 1 : 0;
      words += code.size() * std::max(code.copies(), code.size() > kLongestOverlapped ? 1 : 2);
    }
    missed_words_ = words > geometry.control_words ? words : 0;
    for (const Load& load : sweep.loads) streams_ += load.column_words();
    for (const Sink& sink : sweep.sinks) streams_ += sweep.column_words(sink);
  }

  [[nodiscard]] Tiling lay_out(int block, int rows) const {
    Tiling tiling{block, rows};
    int end = 0;
    const auto take = [&](int words) { return (end += words) - words; };
    const auto place_planes = [&](Tiling::Rows& shape, bool of_inputs) {
      Reach halos;
      for (const auto& [step, plane] : sweep_.planes)
        halos.include(plane.is_input() == of_inputs ? plane.reach : Reach{});
      shape = {(halos.left + block + halos.right + 1) / 2 * 2, halos.left};  // rows are copied two words at a time
      for (const auto& [step, plane] : sweep_.planes) {
        if (plane.is_input() == of_inputs)
          tiling.planes[step] = take(plane.words * (plane.history + rows) * shape.pitch);
      }
    };
    place_planes(tiling.inputs, true);
    for (const Load& load : sweep_.loads)
      tiling.loads.push_back(take(load.plane < 0 ? rows * block * load.column_words() : 0));
    for (const Sink& sink : sweep_.sinks) tiling.outputs.push_back(take(rows * block * sweep_.column_words(sink)));
    tiling.side_words = end;
    end *= 2;
    place_planes(tiling.stages, false);
    for (const Sink& sink : sweep_.sinks) {
      tiling.totals.push_back(take(sink.kind == Sink::kCount      ? sweep_.bins(sink)
                                   : sink.kind == Sink::kGreatest ? sweep_.column_words(sink)
                                                                  : 0));
    }
    tiling.scalars = take(sweep_.scalar_words);
    tiling.spilled = take(spilled_words_);
    for (const Window& window : sweep_.windows) {
      const auto [above, below, left, right] = window.reach;
      const int pixels = std::max((above + 1 + below) * (left + 1 + right), kBoxPixels);
      tiling.boxes.push_back(take(rows * block * pixels * sweep_.home(window.source).pixel_words()));
    }
    tiling.boxes.push_back(end);
    return tiling;
  }

  [[nodiscard]] std::optional<Tiling> best(int copies, std::optional<Shape> size, int widest_column) const;
  [[nodiscard]] int missed_words() const { return missed_words_; }
  [[nodiscard]] int room() const { return room_; }

  // Windows share what is left.
  void widen_boxes(Tiling& tiling) const {
    const int share = (room_ - tiling.boxes.back()) / std::max(sweep_.windows.count(), 1);
    for (int window = 0; window < tiling.boxes.count(); ++window) tiling.boxes[window] += window * share;
  }

  // For each pixel of a PE.
  [[nodiscard]] double transfers() const { return streams_ * pes_ / double{kTransferLanes}; }
  [[nodiscard]] double instructions() const { return instructions_; }
  [[nodiscard]] double work(const Tiling& tiling, int block) const {
    double per_row = kToFetchWord * missed_words_ / tiling.rows;
    for (const auto& [source, anchor_y, anchor_x, pass, plane, reach] : sweep_.windows) {
      const int box =
          (tiling.rows + reach.above + reach.below + kBoxSlant) * (block + reach.left + reach.right + kBoxSlant);
      const double in_each_pe =
          std::max(kToFetchInEachPe, box * sweep_.home(source).pixel_words() / double{kTransferLanes});
      per_row += (in_each_pe * pes_ + 2 * kToStartLoop * block) / tiling.rows + kToBoundPixel * block;
    }
    for (const auto& [step, plane] : sweep_.planes) {
      const double per_chunk = kToStartPlane + plane.history * (plane.is_input() ? tiling.inputs : tiling.stages).pitch;
      per_row += plane.words * (2 * (plane.reach.left + plane.reach.right) + per_chunk / tiling.rows);
    }
    return instructions_ + kToStartLoop * loops_ / tiling.rows + per_row / block;
  }

  [[nodiscard]] double cycles(const Tiling& tiling, const Shape& shape) const {
    const int block = std::min(tiling.block, (shape.width + pes_ - 1) / pes_);
    const double columns = pes_ * block >= shape.width ? block : overlap(block) * shape.width / pes_;
    const double rows =
        tiling.rows * std::ceil(static_cast<double>(shape.height + sweep_.passes.back().lag) / tiling.rows);
    const double busy = work(tiling, block);
    const double strips = std::ceil(columns / block);
    // Nothing hides a strip's first load or its last store.
    return strips * kToStartSweep +
           columns * (rows * std::max(busy, transfers()) + tiling.rows * std::min(busy, transfers()) +
                      rows * (busy - instructions_) / 8);
  }

  // For an image of no known size.
  [[nodiscard]] double rank(const Tiling& tiling) const {
    return (work(tiling, tiling.block) + transfers()) * overlap(tiling.block) * (1 + 1.0 / tiling.block);
  }

 private:
  [[nodiscard]] double overlap(int block) const {
    const double width = pes_ * block;
    return width / (width - sweep_.reach.left - sweep_.reach.right - block / 2.0);
  }

  const Sweep& sweep_;
  int pes_;
  int room_;
  int spilled_words_;
  int instructions_ = 0;
  int loops_ = 0;
  int missed_words_ = 0;
  int streams_ = 0;
};

// Of all that fit, if any does. Otherwise the smallest, if a strip can be wide enough at all.
std::optional<Tiling> Tiler::best(int copies, std::optional<Shape> size, int widest_column) const {
  std::optional<Tiling> found;
  double least = HUGE_VAL;
  for (int block = 1; block <= kWidestBlock && pes_ * block * widest_column <= kLongestTransfer; ++block) {
    const bool is_one_strip = size && pes_ * block >= size->width;
    if (!is_one_strip && pes_ * block < sweep_.reach.left + sweep_.reach.right + block) continue;
    if (!found) found = lay_out(block, 1);
    for (int rows = 1; rows <= kMostRows; rows += std::min(rows, copies)) {
      Tiling tried = lay_out(block, rows);
      if (tried.boxes.back() > room_) break;
      const double time = size ? cycles(tried, *size) : rank(tried);
      if (time >= least) continue;
      found = std::move(tried);
      least = time;
    }
    if (is_one_strip) break;
  }
  return found;
}

std::set<int> column_widths(const Sweep& sweep) {
  std::set<int> widths;
  for (const Load& load : sweep.loads) {
    if (load.plane < 0) widths.insert(load.column_words());
  }
  for (const Sink& sink : sweep.sinks) widths.insert(sweep.column_words(sink));
  return widths;
}

}  // namespace

Schedule::Schedule(Sweep walk, const Geometry& geometry, bool serves_any_size) : sweep(std::move(walk)) {
  int spilled_words = 0;
  int copies = 1;
  for (int pass = 0; pass < sweep.passes.count(); ++pass) {
    codes.push_back(select_instructions(sweep, pass));
    spilled_words = std::max(spilled_words, codes.back().spill());
    copies = std::max(copies, codes.back().copies());
  }
  const Tiler tiler(sweep, geometry, codes, spilled_words);
  std::optional<Shape> size;
  if (!serves_any_size) size = sweep.shape;
  if (sweep.shape.is_scalar()) size = {1, 1};
  const std::set<int> widths = column_widths(sweep);
  const std::optional<Tiling> best = tiler.best(copies, size, *widths.rbegin());
  if (!best) {
    refusal = fmt::format("this reaches further across than a strip of {} PEs is wide", geometry.pes());
  } else if (best->boxes.back() > tiler.room()) {
    refusal = fmt::format("this needs {} words of local memory, and a PE has {}: use smaller offsets or fewer bins",
                          best->boxes.back(), tiler.room());
  } else if (tiler.missed_words() > kLongestSweep) {
    refusal = "this has too many instructions for one sweep";
  } else if (widths.size() > kMostColumnWidths) {
    refusal = "this takes pixels of too many different sizes at once";
  } else if (sweep.table_words > geometry.table_words) {
    refusal = fmt::format("its tables need {} words, and the core's hold {}", sweep.table_words, geometry.table_words);
  } else {
    tiling = *best;
    tiler.widen_boxes(tiling);
    const Shape shape = size.value_or(kUsualShape);
    const int columns = (shape.width + geometry.pes() - 1) / geometry.pes();
    cycles = tiler.cycles(tiling, shape);
    least_cycles = kToStartSweep + std::max(tiler.instructions(), tiler.transfers()) * shape.height * columns;
  }
}

}  // namespace twistor::kernel
