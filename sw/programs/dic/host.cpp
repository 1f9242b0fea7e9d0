// Runs the correlator's work on a device.

#include "programs/sift/host.hpp"

#include <algorithm>

#include "device/window.hpp"
#include "programs/dic/correlator.hpp"

namespace twistor::dic {
namespace {

constexpr std::size_t kTasksPerRun = 4096;

// The record of asm/dic. Its result counts from the first shift.
struct SearchTask {
  std::uint32_t subset_corner;
  std::uint32_t window_corner;
  std::int32_t half;
  std::int32_t columns;
  std::int32_t rows;
};

class DeviceCorrelator : public Correlator {
 public:
  DeviceCorrelator(Processor& processor, const Programs& programs, const RunOptions& options, RunStats& stats)
      : processor_(&processor), programs_(&programs), options_(&options), stats_(&stats) {}

  void compare(const Frame& reference, const Frame& target) override {
    reference_ = &reference;
    target_ = &target;
    is_resident_ = false;
  }

  std::vector<Shift> search(const std::vector<Search>& searches) override {
    make_resident();
    std::vector<SearchTask> tasks;
    for (const auto& [subset, least, most, in_reference] : searches) {
      const int width = reference_->bytes.width;
      const int corner = (subset.y - subset.half) * width + subset.x - subset.half;
      const int window = corner + least.dy * width + least.dx;
      tasks.push_back({reference_bytes_ + static_cast<std::uint32_t>(corner),
                       (in_reference ? reference_bytes_ : target_bytes_) + static_cast<std::uint32_t>(window),
                       subset.half, most.dx - least.dx + 1, most.dy - least.dy + 1});
    }
    std::vector<Shift> shifts = run_tasks<Shift>(tasks, "search_count");
    for (std::size_t n = 0; n < shifts.size(); ++n) {
      shifts[n].dx += searches[n].least.dx;
      shifts[n].dy += searches[n].least.dy;
    }
    return shifts;
  }

  std::vector<Fit> fit(const std::vector<Start>& starts) override {
    make_resident();
    return run_tasks<Fit>(starts, "fit_count");
  }

  std::vector<sift::Feature> features(const Image& image, const sift::Options& options) override {
    return as_one_stage("sift", sift::device_features(*processor_, programs_->sift, image, options, *options_));
  }

  std::vector<match::Match> matches(const match::Job& job) override {
    return as_one_stage("match", match::device_matches(*processor_, programs_->match, job, *options_));
  }

 private:
  // The images and the target's spline stay in the device's memory from one run to the next.
  void make_resident() {
    if (is_resident_) return;
    const std::size_t pixels = reference_->samples.size();
    const auto width = static_cast<std::size_t>(reference_->bytes.width);
    WindowPlan plan;
    reference_bytes_ = plan.take(pixels);
    target_bytes_ = plan.take(pixels);
    const std::uint32_t reference = plan.take(2 * pixels);
    const std::uint32_t spline = plan.take(2 * (pixels + width + 1));  // a strip may end a row and a pixel further on
    const std::uint32_t transposed = plan.take(2 * pixels);
    tasks_ = plan.take(kTasksPerRun * sizeof(Start));
    results_ = plan.take(kTasksPerRun * sizeof(Fit));

    processor_->load(programs_->dic);
    processor_->allocate(plan.bytes());
    processor_->write_memory(reference_bytes_, reference_->bytes.pixels);
    processor_->write_memory(target_bytes_, target_->bytes.pixels);
    write_records(*processor_, reference, reference_->samples);
    write_records(*processor_, spline, target_->samples);
    processor_->write_data({{"image_width", reference_->bytes.width},
                            {"image_height", reference_->bytes.height},
                            {"reference", reference},
                            {"spline", spline},
                            {"transposed", transposed}});
    is_resident_ = true;
  }

  template <typename Result, typename Task>
  std::vector<Result> run_tasks(const std::vector<Task>& tasks, std::string_view count_label) {
    std::vector<Result> results;
    while (results.size() < tasks.size()) {
      const std::span some = std::span(tasks).subspan(results.size());
      const std::size_t count = std::min(some.size(), kTasksPerRun);
      write_records(*processor_, tasks_, std::vector(some.begin(), some.first(count).end()));
      processor_->write_data({{"tasks", tasks_}, {"results", results_}, {count_label, count}});
      add(processor_->run(*options_));
      std::ranges::copy(read_records<Result>(*processor_, results_, count), std::back_inserter(results));
    }
    return results;
  }

  // Another program has taken over the device's memories.
  template <typename Result>
  Result as_one_stage(const std::string& name, Measured<Result> measured) {
    is_resident_ = false;
    measured.stats.stages = {{name, measured.stats.cycles}};
    add(measured.stats);
    return std::move(measured.result);
  }

  void add(const RunStats& run) {
    const auto merge = [](RunStats::Counts& totals, const RunStats::Counts& counts) {
      for (const auto& [name, count] : counts) {
        auto total = std::ranges::find(totals, name, &RunStats::Counts::value_type::first);
        if (total == totals.end()) total = totals.emplace(total, name, 0);
        total->second += count;
      }
    };
    stats_->cycles += run.cycles;
    stats_->estimated = run.estimated;
    merge(stats_->counters, run.counters);
    merge(stats_->stages, run.stages);
  }

  Processor* processor_;
  const Programs* programs_;
  const RunOptions* options_;
  RunStats* stats_;
  const Frame* reference_ = nullptr;
  const Frame* target_ = nullptr;
  bool is_resident_ = false;
  std::uint32_t reference_bytes_ = 0;
  std::uint32_t target_bytes_ = 0;
  std::uint32_t tasks_ = 0;
  std::uint32_t results_ = 0;
};

}  // namespace

std::unique_ptr<Correlator> device_correlator(Processor& processor, const Programs& programs, const RunOptions& options,
                                              RunStats& stats) {
  return std::make_unique<DeviceCorrelator>(processor, programs, options, stats);
}

}  // namespace twistor::dic
