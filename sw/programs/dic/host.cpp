// Hands the correlator's work to a device, or to the golden model.

#include "programs/sift/host.hpp"

#include <algorithm>

#include "programs/dic/correlator.hpp"
#include "programs/dic/golden/stages.hpp"

namespace twistor::dic {

static_assert(sizeof(Start) == sizeof(twistor_dic_start) && sizeof(Fit) == sizeof(twistor_dic_fit));

Correlator::Correlator(Session& session, const Frame& reference, const Frame& target)
    : session_(&session), reference_(&reference), target_(&target) {
  if (session.is_golden()) {
    golden_spline_ = std::make_shared<golden::Spline>(target);
    return;
  }
  reference_bytes_ = sift::buffer_of(reference.bytes);
  target_bytes_ = sift::buffer_of(target.bytes);
  const std::vector<std::size_t>& shape = reference_bytes_.form().shape;
  auto spline = target.samples;
  spline.resize(spline.size() + shape[1] + 1);
  images_ = {{{"reference", Buffer::of(reference.samples, shape)}, {"spline", Buffer::of(spline)}},
             {{"target_is_new", 1}}};
}

// `count` is the parameter for this kind of task.
template <typename Result, typename Task>
std::vector<Result> Correlator::run_tasks(const std::vector<Task>& tasks, const std::string& count) {
  if (tasks.empty()) return {};
  Arguments arguments = images_;
  arguments.buffers["tasks"] = Buffer::of(tasks);
  arguments.values[count] = tasks.size();
  const Reply reply = session_->run("dic", arguments);
  images_.values["target_is_new"] = 0;
  return session_->read<Result>(reply.buffers.at("results"));
}

std::vector<Shift> Correlator::search(const std::vector<Search>& searches) {
  if (session_->is_golden()) {
    return transformed(searches, [&](const Search& task) {
      return golden::search(reference_->bytes, (task.in_reference ? reference_ : target_)->bytes, task);
    });
  }
  const std::uint32_t reference = session_->address(reference_bytes_);
  const std::uint32_t target = session_->address(target_bytes_);
  const int width = reference_->bytes.width;
  std::vector<twistor_dic_search> tasks;
  for (const auto& [subset, least, most, in_reference] : searches) {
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

std::vector<Fit> Correlator::fit(const std::vector<Start>& starts) {
  if (!session_->is_golden()) return run_tasks<Fit>(starts, "fit_count");
  return transformed(starts, [&](const Start& start) { return golden::refine(*reference_, *golden_spline_, start); });
}

}  // namespace twistor::dic
