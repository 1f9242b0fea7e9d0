// Works through many images: files, folders with their subfolders, pages and video.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "image/image.hpp"
#include "image/read_options.hpp"

namespace twistor {

struct BatchInput {
  std::filesystem::path path;
  std::filesystem::path name;  // its path below the folder that was named, or else its file name
};

bool is_named_like_video(const std::filesystem::path& file);

// A folder stands for the images and videos in and below it, which are known by their extensions, in the order of
// their names, where 2 comes before 10. Hidden names are passed over, and so is whatever `is_own` claims. A note counts
// all other files. Throws std::runtime_error for a folder that cannot be read or has no image.
std::vector<BatchInput> list_inputs(const std::vector<std::filesystem::path>& paths,
                                    const std::function<bool(const std::filesystem::path&)>& is_own,
                                    const NoteSink& note);

struct BatchFrame {
  std::size_t input = 0;
  std::optional<std::size_t> number;  // from 0, if its input has several
  Image image;
};

struct BatchHandlers {
  std::function<void(const BatchFrame&)> work;
  std::function<void(const std::exception&)> fail;  // hears of each input that `work` or its reader gives up
};

// Calls the handlers from up to `threads` threads at once. A failure ends its own input and no other.
// Returns the number of inputs that failed.
std::size_t run_batch(const std::vector<BatchInput>& inputs, const ReadOptions& options, int threads,
                      const BatchHandlers& handlers);

}  // namespace twistor
