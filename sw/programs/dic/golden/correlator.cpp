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
    return transformed(searches, [&](const Search& task) {
      return golden::search(reference_->bytes, (task.in_reference ? reference_ : target_)->bytes, task);
    });
  }

  std::vector<Fit> fit(const std::vector<Start>& starts) override {
    return transformed(starts, [&](const Start& start) { return golden::refine(*reference_, *spline_, start); });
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
