// Runs SIFT's microcode on a device.
#pragma once

#include <cstdint>
#include <vector>

#include "device/processor.hpp"
#include "driver/twistor_sift.h"
#include "programs/sift/sift.hpp"

namespace twistor::sift {

using DeviceResult = Measured<std::vector<Feature>>;

// Loads the program and runs it. An image that outgrows the usual buffers is run again with larger ones, and the
// statistics are those of the last run.
DeviceResult device_features(Processor& processor, const Program& program, const Image& image, const Options& options,
                             const RunOptions& run_options = {});

// The steps of that, for a caller who chooses the capacities or looks at the working memory.
twistor_sift_job job_for(const Image& image, const Options& options);
void submit(Processor& processor, twistor_sift_job& job, const Image& image, const Image& mask = {});
twistor_sift_summary read_summary(Processor& processor, const twistor_sift_job& job);
std::vector<Feature> read_features(Processor& processor, const twistor_sift_job& job, std::uint32_t count);

}  // namespace twistor::sift
