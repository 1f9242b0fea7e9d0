// Runs SIFT's microcode on a device.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/processor.hpp"
#include "driver/twistor_sift.h"
#include "programs/sift/sift.hpp"

namespace twistor::sift {

using DeviceResult = Measured<std::vector<Feature>>;

// Loads the program once, for one image after another. Where the device gains by it, images take turns in the halves of
// its memory, so that the next can arrive, and the features of the last can leave, while the core works.
class Runner {
 public:
  // Where read_features() finds the features. They stay during the next run only if its image was sent ahead, and
  // then until the image after that is sent.
  struct Run {
    twistor_sift_job job{};
    std::uint32_t count = 0;
    RunStats stats;
  };

  Runner(Processor& processor, const Program& program, RunOptions options);

  // Sends the image of the next run, if there is room. Returns whether it is in place, by this or an earlier call.
  bool send_ahead(twistor_sift_job job, const Image& image, const Image& mask);

  // An image that outgrows the usual buffers is run again with larger ones, and the statistics are those of its last
  // run.
  Run run(twistor_sift_job job, const Image& image, const Image& mask, const Meanwhile& meanwhile = {});

 private:
  [[nodiscard]] std::uint32_t half_bytes() const;
  bool place_in_half(twistor_sift_job& job, std::uint32_t start) const;
  void send(twistor_sift_job& job, const Image& image, const Image& mask);

  Processor* processor_;
  RunOptions options_;
  bool has_halves_ = false;       // or else the window is one image's alone
  std::uint32_t half_start_ = 0;  // of the present run
  std::optional<twistor_sift_job> ahead_;
};

// All of that for one image.
DeviceResult device_features(Processor& processor, const Program& program, const Image& image, const Options& options,
                             const RunOptions& run_options = {});

// The steps of that, for a caller who chooses the capacities or looks at the working memory.
twistor_sift_job job_for(const Image& image, const Options& options);
void submit(Processor& processor, twistor_sift_job& job, const Image& image, const Image& mask = {});
twistor_sift_summary read_summary(Processor& processor, const twistor_sift_job& job);
std::vector<Feature> read_features(Processor& processor, const twistor_sift_job& job, std::uint32_t count);

}  // namespace twistor::sift
