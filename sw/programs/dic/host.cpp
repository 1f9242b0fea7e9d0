// Runs the correlator's work on a device.

#include "programs/sift/host.hpp"

#include <algorithm>
#include <utility>

#include "programs/dic/correlator.hpp"

namespace twistor::dic {
namespace {

static_assert(sizeof(Start) == sizeof(twistor_dic_start) && sizeof(Fit) == sizeof(twistor_dic_fit));

class DeviceCorrelator : public Correlator {
 public:
  explicit DeviceCorrelator(Session& session) : session_(&session) {}

  // The images and the target's spline stay on the device from one run to the next.
  void compare(const Frame& reference, const Frame& target) override {
    reference_bytes_ = sift::buffer_of(reference.bytes);
    target_bytes_ = sift::buffer_of(target.bytes);
    const std::vector<std::size_t>& shape = reference_bytes_.form().shape;
    auto spline = target.samples;
    spline.resize(spline.size() + shape[1] + 1);
    images_ = {{{"reference", Buffer::of(reference.samples, shape)}, {"spline", Buffer::of(spline)}},
               {{"target_is_new", 1}}};
  }

  std::vector<Shift> search(const std::vector<Search>& searches) override {
    const std::uint32_t reference = session_->address(reference_bytes_);
    const std::uint32_t target = session_->address(target_bytes_);
    std::vector<twistor_dic_search> tasks;
    for (const auto& [subset, least, most, in_reference] : searches) {
      const int width = static_cast<int>(reference_bytes_.form().shape[1]);
      const int corner = (subset.y - subset.half) * width + subset.x - subset.half;
      const int window = corner + least.dy * width + least.dx;
      tasks.push_back({reference + static_cast<std::uint32_t>(corner),
                       (in_reference ? reference : target) + static_cast<std::uint32_t>(window), subset.half,
                       most.dx - least.dx + 1, most.dy - least.dy + 1});
    }
    const auto found = run_tasks<twistor_dic_shift>(tasks, "search_count");
    std::vector<Shift> shifts(found.size());
    std::ranges::transform(searches, found, shifts.begin(), [](const Search& task, twistor_dic_shift shift) {
      return Shift{task.least.dx + shift.dx, task.least.dy + shift.dy};
    });
    return shifts;
  }

  std::vector<Fit> fit(const std::vector<Start>& starts) override { return run_tasks<Fit>(starts, "fit_count"); }

  std::vector<sift::Feature> features(const Image& image, const sift::Options& options) override {
    return as_one_stage("sift", [&] { return sift::device_features(*session_, image, options); });
  }

  std::vector<match::Match> matches(const match::Job& job) override {
    return as_one_stage("match", [&] { return match::device_matches(*session_, job); });
  }

 private:
  // `count` is the parameter for this kind of task.
  template <typename Result, typename Task>
  std::vector<Result> run_tasks(const std::vector<Task>& tasks, const std::string& count) {
    if (tasks.empty()) return {};
    Arguments arguments = images_;
    arguments.buffers["tasks"] = Buffer::of(tasks);
    arguments.values[count] = tasks.size();
    const Reply reply = session_->run("dic", arguments);
    images_.values["target_is_new"] = 0;
    return session_->read<Result>(reply.buffers.at("results"));
  }

  template <typename Work>
  std::invoke_result_t<Work> as_one_stage(const std::string& name, Work work) {
    RunStats total = std::exchange(session_->spent, RunStats{}).value_or(RunStats{});
    auto result = work();
    RunStats stage = session_->spent.value_or(RunStats{});
    stage.stages = {{name, stage.cycles}};
    session_->spent = total += stage;
    return result;
  }

  Session* session_;
  Buffer reference_bytes_;
  Buffer target_bytes_;
  Arguments images_;
};

}  // namespace

std::unique_ptr<Correlator> device_correlator(Session& session) { return std::make_unique<DeviceCorrelator>(session); }

}  // namespace twistor::dic
