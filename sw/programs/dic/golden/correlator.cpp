#include "programs/dic/golden/stages.hpp"

namespace twistor::dic {
namespace {

class GoldenCorrelator : public Correlator {
 public:
  void compare(const Frame& reference, const Frame& target) override {
    reference_ = &reference;
    target_ = &target;
    spline_ = std::make_unique<golden::Spline>(target);
  }

  std::vector<Shift> search(const std::vector<Search>& searches) override {
    std::vector<Shift> shifts(searches.size());
    std::ranges::transform(searches, shifts.begin(), [&](const Search& task) {
      return golden::search(reference_->bytes, (task.in_reference ? reference_ : target_)->bytes, task);
    });
    return shifts;
  }

  std::vector<Fit> fit(const std::vector<Start>& starts) override {
    std::vector<Fit> fits(starts.size());
    std::ranges::transform(starts, fits.begin(),
                           [&](const Start& start) { return golden::refine(*reference_, *spline_, start); });
    return fits;
  }

  std::vector<sift::Feature> features(const Image& image, const sift::Options& options) override {
    return sift::golden_features(image, options);
  }

  std::vector<match::Match> matches(const match::Job& job) override { return match::golden_matches(job); }

 private:
  const Frame* reference_ = nullptr;
  const Frame* target_ = nullptr;
  std::unique_ptr<golden::Spline> spline_;
};

}  // namespace

std::unique_ptr<Correlator> golden_correlator() { return std::make_unique<GoldenCorrelator>(); }

}  // namespace twistor::dic
