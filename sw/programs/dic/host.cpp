// Runs the correlator's work on a device.

#include "programs/sift/host.hpp"

#include <algorithm>

#include "device/parameters.hpp"
#include "device/window.hpp"
#include "programs/dic/correlator.hpp"

namespace twistor::dic {
namespace {

constexpr std::size_t kTasksPerRun = 4096;

twistor_dic_start to_record(const Start& start) {
  const auto [x, y, half] = start.subset;
  twistor_dic_start record{x, y, half, {start.shift.dx, start.shift.dy}, start.iteration_limit, {}};
  std::ranges::copy(start.warp, std::begin(record.warp));
  return record;
}

Fit from_record(const twistor_dic_fit& record) {
  Fit fit{.warp = std::to_array(record.warp),
          .outcome = static_cast<Outcome>(record.outcome),
          .iterations = record.iterations,
          .correlation = record.correlation,
          .scale = record.scale,
          .variance = record.variance};
  const std::span rows(record.inverse_hessian);
  std::ranges::copy(rows.first(fit.warp.size()), fit.inverse_hessian[0].begin());
  std::ranges::copy(rows.last(fit.warp.size()), fit.inverse_hessian[1].begin());
  return fit;
}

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
    std::vector<twistor_dic_search> tasks;
    for (const auto& [subset, least, most, in_reference] : searches) {
      const int width = reference_->bytes.width;
      const int corner = (subset.y - subset.half) * width + subset.x - subset.half;
      const int window = corner + least.dy * width + least.dx;
      tasks.push_back({reference_bytes_ + static_cast<std::uint32_t>(corner),
                       (in_reference ? reference_bytes_ : target_bytes_) + static_cast<std::uint32_t>(window),
                       subset.half, most.dx - least.dx + 1, most.dy - least.dy + 1});
    }
    const auto found = run_tasks<twistor_dic_shift>(tasks, parameters_.search_count);
    std::vector<Shift> shifts(found.size());
    std::ranges::transform(searches, found, shifts.begin(), [](const Search& task, twistor_dic_shift shift) {
      return Shift{task.least.dx + shift.dx, task.least.dy + shift.dy};
    });
    return shifts;
  }

  std::vector<Fit> fit(const std::vector<Start>& starts) override {
    make_resident();
    std::vector<twistor_dic_start> tasks(starts.size());
    std::ranges::transform(starts, tasks.begin(), to_record);
    std::vector<Fit> fits(starts.size());
    std::ranges::transform(run_tasks<twistor_dic_fit>(tasks, parameters_.fit_count), fits.begin(), from_record);
    return fits;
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
    parameters_.image_width = static_cast<std::uint32_t>(width);
    parameters_.image_height = static_cast<std::uint32_t>(reference_->bytes.height);
    parameters_.reference = plan.take(2 * pixels);
    parameters_.spline = plan.take(2 * (pixels + width + 1));
    parameters_.transposed = plan.take(2 * pixels);
    parameters_.target_is_new = 1;
    parameters_.tasks = plan.take(kTasksPerRun * sizeof(twistor_dic_start));
    parameters_.results = plan.take(kTasksPerRun * sizeof(twistor_dic_fit));

    processor_->load(programs_->dic);
    processor_->allocate(plan.bytes());
    processor_->write_memory(reference_bytes_, reference_->bytes.pixels);
    processor_->write_memory(target_bytes_, target_->bytes.pixels);
    write_records(*processor_, parameters_.reference, reference_->samples);
    write_records(*processor_, parameters_.spline, target_->samples);
    is_resident_ = true;
  }

  // `count` is the parameter for this kind of task.
  template <typename Result, typename Task>
  std::vector<Result> run_tasks(const std::vector<Task>& tasks, std::uint32_t& count) {
    std::vector<Result> results;
    for (auto first = tasks.begin(); first != tasks.end(); first += count) {
      count = static_cast<std::uint32_t>(std::min(tasks.end() - first, std::ptrdiff_t{kTasksPerRun}));
      write_records(*processor_, parameters_.tasks, std::vector(first, first + count));
      write_parameters(*processor_, parameters_);
      add(processor_->run(*options_));
      parameters_.target_is_new = 0;
      std::ranges::copy(read_records<Result>(*processor_, parameters_.results, count), std::back_inserter(results));
    }
    count = 0;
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
  twistor_dic_parameters parameters_{};
};

}  // namespace

std::unique_ptr<Correlator> device_correlator(Processor& processor, const Programs& programs, const RunOptions& options,
                                              RunStats& stats) {
  return std::make_unique<DeviceCorrelator>(processor, programs, options, stats);
}

}  // namespace twistor::dic
