#include "kernel/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "isa/timing.hpp"

namespace twistor::kernel {
namespace {

constexpr int kWidestBlock = 32;
constexpr int kMostRows = 32;  // more would only lengthen the first load and the last store, which nothing hides
constexpr int kAddressable = 1 << (kOffsetBits - 1);
constexpr int kLongestSweep = 12000;  // words by the estimate, and well within what a procedure may have
constexpr int kLongestTransfer = 0xffff;
constexpr std::size_t kMostColumnWidths = 4;  // each takes a base register, as does each kind of plane
constexpr int kBoxPixels = 5;                 // for each pixel: enough to shrink an image by 2, or to turn it
constexpr int kLongestUnrolled = 256;
constexpr Shape kUsualShape = {480, 640};

// Rough cycles and words, only to compare tilings and sweeps.
constexpr double kToStartSweep = 500;
constexpr double kToStartLoop = 40;
constexpr double kToStartTransfer = 40;
constexpr double kToStartPlane = 30;
constexpr double kToFetchInEachPe = 25;
constexpr double kToFetchRow = 5;  // of a box, since each is a burst of its own
constexpr double kToBoundPixel = 10;
constexpr int kUsualRounds = 4;  // of a loop that can end early
constexpr int kBoxSlant = 2;
constexpr double kToFetchWord = 6;  // of a program that is too long for control memory
constexpr int kWordsForPlane = 40;
constexpr int kWordsForSink = 12;
constexpr int kWordsForWindow = 120;

// Words that some passes need.
struct Claim {
  int* address;
  int words;
  Span live;
};

// Gives each the first place from `start` on that is free while it lives. Returns the end of all.
int grant(std::vector<Claim> claims, int start) {
  std::ranges::stable_sort(claims, std::greater{}, [](const Claim& claim) { return claim.live.last; });
  std::vector<Claim> granted;  // by address
  int end = start;
  for (const Claim& claim : claims) {
    int& at = *claim.address = start;
    for (const Claim& other : granted) {
      if (other.live.first <= claim.live.last && *other.address < at + claim.words)
        at = std::max(at, *other.address + other.words);
    }
    granted.insert(std::ranges::upper_bound(granted, at, {}, [](const Claim& other) { return *other.address; }), claim);
    end = std::max(end, at + claim.words);
  }
  return end;
}

class Tiler {
 public:
  Tiler(const Sweep& sweep, const Geometry& geometry, const Table<Code>& codes, int spilled_words)
      : sweep_(sweep),
        codes_(codes),
        pes_(geometry.pes()),
        room_(std::min(geometry.local_words, kAddressable)),
        spilled_words_(spilled_words),
        runs_(codes.count(), 1) {
    for (const auto& [loop, span] : sweep.loops) {
      const Step& step = sweep.steps()[loop];
      const bool may_end_early = !sweep.steps()[step.parts().goes_on].is(Operation::kConstant);
      for (int pass = span.first; pass <= span.last; ++pass)
        runs_[pass] *= may_end_early ? std::min(step.node->part, kUsualRounds) : step.node->part;
    }
    int words = kWordsForSink * sweep.sinks.count() + kWordsForWindow * sweep.windows.count();
    for (const auto& [step, plane] : sweep.planes) {
      if (plane.reach != Reach{} || plane.history > 0) words += kWordsForPlane;
      halos_.at(plane.kind()).include(plane.reach);
    }
    for (int pass = 0; const Code& code : codes) {
      const bool is_overlapped = code.size() <= kLongestOverlapped && (!sweep.has_loops || code.fetches());
      instructions_ += runs_[pass++] * code.size();
      words += code.size() * (is_overlapped ? std::max(code.copies(), 2) : 1);
    }
    missed_words_ = std::clamp(2 * (words - geometry.control_words), 0, words);
    for (const Load& load : sweep.loads) streams_ += load.column_words();
    for (const Sink& sink : sweep.sinks) streams_ += sweep.column_words(sink);
  }

  [[nodiscard]] Tiling lay_out(int block, int rows) const {
    Tiling tiling{.block = block, .rows = rows, .spilled_words = spilled_words_};
    for (std::size_t kind = 0; const Reach& halos : halos_)
      tiling.kinds.at(kind++) = {block + halos.columns(), halos.left};
    int end = 0;
    const auto take = [&](int words) { return (end += words) - words; };
    std::vector<Claim> claims;
    for (const auto& [step, plane] : sweep_.planes) {
      const int words = plane.words * plane.chunks() * tiling.chunk_words(plane);
      tiling.planes[step] = plane.is_input() ? take(words) : 0;
      if (!plane.is_input()) claims.push_back({&tiling.planes[step], words, plane.live});
    }
    for (const Load& load : sweep_.loads)
      tiling.loads.push_back(take(load.plane < 0 ? (rows + load.redone) * block * load.column_words() : 0));
    for (const Sink& sink : sweep_.sinks) tiling.outputs.push_back(take(rows * block * sweep_.column_words(sink)));
    tiling.side_words = end;
    end *= 2;
    for (const Sink& sink : sweep_.sinks) {
      tiling.totals.push_back(take(sink.kind == Sink::kCount      ? sweep_.bins(sink)
                                   : sink.kind == Sink::kGreatest ? sweep_.column_words(sink)
                                                                  : 0));
    }
    tiling.scalars = take(sweep_.scalar_words);
    tiling.spilled = take(spilled_words_);
    tiling.boxes = Table<int>(sweep_.windows.count(), 0);
    for (int number = 0; const Window& window : sweep_.windows) {
      const Plane& anchors = sweep_.planes.at(window.plane);
      const int pixels = std::max((window.reach.rows() + 1) * (window.reach.columns() + 1), kBoxPixels);
      tiling.box_words.push_back(tiling.chunk_words(anchors) * pixels * sweep_.home(window.source).pixel_words());
      claims.push_back({&tiling.boxes[number++], tiling.box_words.back() + kWordsAboutBox, anchors.live});
    }
    tiling.end = grant(std::move(claims), end);
    return tiling;
  }

  [[nodiscard]] std::optional<Tiling> best(int copies, std::optional<Shape> size, int widest_column) const;
  [[nodiscard]] int missed_words() const { return missed_words_; }
  [[nodiscard]] int room() const { return room_; }

  // Without loops the windows come last, and share what is left.
  void widen_boxes(Tiling& tiling) const {
    for (int window = 0; window < sweep_.windows.count() && !sweep_.has_loops; ++window) {
      const int share = (room_ - tiling.end) / sweep_.windows.count();
      tiling.boxes[window] += window * share;
      tiling.box_words[window] += share;
    }
  }

  // For each pixel of a PE.
  [[nodiscard]] double transfers() const { return streams_ * pes_ / double{kTransferLanes}; }
  [[nodiscard]] double instructions() const { return instructions_; }
  [[nodiscard]] double work(const Tiling& tiling, int block) const {
    double in_chunk = kToFetchWord * missed_words_ + kToStartTransfer * (sweep_.loads.count() + sweep_.sinks.count());
    for (const auto& [source, anchor_y, anchor_x, plane, reach] : sweep_.windows) {
      const Plane& anchors = sweep_.planes.at(plane);
      const int rows = tiling.rows + anchors.redone;
      const int row_words = (block + reach.columns() + kBoxSlant) * sweep_.home(source).pixel_words();
      const double in_each_row = std::max(kToFetchRow, row_words / double{kTransferLanes});
      const double in_each_pe = std::max(kToFetchInEachPe, (rows + reach.rows() + kBoxSlant) * in_each_row);
      in_chunk += runs_[anchors.pass] * (in_each_pe * pes_ + (2 * kToStartLoop + kToBoundPixel * rows) * block);
    }
    const auto to_complete = [&](const Plane& plane) {
      if (plane.reach == Reach{} && plane.history == 0) return 0.0;
      return plane.words * (kToStartPlane + 2 * plane.reach.columns() * (tiling.rows + plane.redone) +
                            plane.history * tiling.pitch(plane));
    };
    for (const Load& load : sweep_.loads) in_chunk += load.plane < 0 ? 0 : to_complete(sweep_.planes.at(load.plane));
    for (int pass = 0; pass < codes_.count(); ++pass) {
      if (codes_[pass].size() == 0) continue;
      double once = codes_[pass].size() * (tiling.rows + sweep_.passes[pass].redone) * block +
                    kToStartLoop * (unrolls_columns(sweep_, pass, codes_[pass], tiling.block) ? 1 : block);
      for (const Store& store : sweep_.passes[pass].stores) once += to_complete(sweep_.planes.at(store.to.plane));
      in_chunk += runs_[pass] * once;
    }
    return in_chunk / (tiling.rows * block);
  }

  [[nodiscard]] double cycles(const Tiling& tiling, const Shape& shape) const {
    const int block = std::min(tiling.block, (shape.width + pes_ - 1) / pes_);
    double columns = pes_ * block >= shape.width ? block : overlap(block) * shape.width / pes_;
    const double strips = std::ceil(columns / block);
    if (sweep_.has_loops) columns = strips * block;  // an unrolled pass takes as long in a narrow last strip
    const double rows =
        tiling.rows * std::ceil(static_cast<double>(shape.height + sweep_.passes.back().lag) / tiling.rows);
    const double busy = work(tiling, block);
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
  const Table<Code>& codes_;
  int pes_;
  int room_;
  int spilled_words_;
  Table<double> runs_;  // of each pass, for a chunk
  std::array<Reach, 3> halos_ = {};
  double instructions_ = 0;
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
      if (tried.end > room_) break;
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

bool unrolls_columns(const Sweep& sweep, int pass, const Code& code, int block) {
  return block == 1 || (sweep.has_loops && code.size() * block <= kLongestUnrolled && !sweep.uses_coordinate(pass, 1));
}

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
  } else if (best->end > tiler.room()) {
    refusal =
        fmt::format("this needs {} words of local memory, and a PE has {}: use smaller offsets, tables or histograms",
                    best->end, tiler.room());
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
