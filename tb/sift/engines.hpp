#pragma once

#include <functional>

#include "programs/sift/host.hpp"
#include "rtl_device.hpp"
#include "support/devices.hpp"
#include "support/driver_jobs.hpp"

namespace twistor::test {

using Features = std::vector<sift::Feature>;

Measured<Features> sift_on_model(const Image& image, const sift::Options& options = {}, int side = TWISTOR_SIDE,
                                 const Image& mask = {});
Measured<Features> sift_on_rtl(const Image& image, const sift::Options& options = {}, const RtlOptions& rtl = {});

// The model's features, after checking that they are the golden model's and that each is well formed.
Features checked_features(const Image& image, const sift::Options& options = {}, const Image& mask = {});

Image painted(int width, int height, const std::function<double(int x, int y)>& grey);

inline const sift::Options kUndoubled{.first_octave = 0};

}  // namespace twistor::test
