#include "image/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "image/frames.hpp"

namespace twistor {
namespace {

namespace fs = std::filesystem;

// HEIC and AVIF are here so that they fail by name.
constexpr std::string_view kImageExtensions =
    ".png .apng .jpg .jpeg .jpe .jfif .mpo .tif .tiff .bmp .webp .gif .pgm .ppm .pbm .pnm .pam .jp2 .heic .heif .avif ";
constexpr std::string_view kVideoExtensions =
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .m2v .ts .mts .m2ts .vob .y4m .mjpg .mjpeg .wmv .h264 .hevc ";

bool has_extension(const fs::path& file, std::string_view extensions) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return !extension.empty() && extensions.find(extension + ' ') != std::string_view::npos;
}

// Gives every number in a name the same length, so that 2 sorts before 10.
std::string with_padded_numbers(const std::string& name) {
  constexpr const char* kDigits = "0123456789";
  std::string padded;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of(kDigits, at), name.size()) - at;
    padded += digits == 0 ? name.substr(at, 1) : fmt::format("{:0>32}", name.substr(at, digits));
    at += std::max<std::size_t>(digits, 1);
  }
  return padded;
}

struct FolderWalk {
  const std::function<bool(const fs::path&)>& is_own;
  std::vector<BatchInput> found = {};
  std::vector<fs::path> others = {};
  std::set<fs::path> ancestors = {};  // a link may lead back to one

  void visit(const fs::path& folder, const fs::path& name) {
    const auto [self, is_new] = ancestors.insert(fs::canonical(folder));
    if (!is_new) return;
    std::error_code error;
    std::set<std::pair<std::string, fs::path>> entries;
    for (const fs::path& entry : fs::directory_iterator(folder, error)) {
      entries.emplace(with_padded_numbers(entry.filename()), entry);
    }
    if (error) throw std::runtime_error(fmt::format("{}: {}", folder.string(), error.message()));
    for (const auto& [order, entry] : entries) {
      if (entry.filename().string().starts_with('.') || is_own(entry)) continue;
      if (fs::is_directory(entry, error)) {
        visit(entry, name / entry.filename());
      } else if (has_extension(entry, kImageExtensions) || is_named_like_video(entry)) {
        found.push_back({entry, name / entry.filename()});
      } else {
        others.push_back(entry);
      }
    }
    ancestors.erase(self);
  }
};

// Hands out the frames of one input to any thread that asks.
class FrameQueue {
 public:
  std::optional<BatchFrame> take(std::size_t input, const fs::path& path, const ReadOptions& options) {
    const std::scoped_lock lock(mutex_);
    if (has_ended_) return std::nullopt;
    has_ended_ = true;  // unless a frame comes
    std::unique_ptr<FrameReader> reader = std::move(reader_);
    if (error_) std::rethrow_exception(error_);
    if (!reader) reader = std::make_unique<FrameReader>(path, options);
    std::optional<Image> image = second_ ? std::exchange(second_, std::nullopt) : reader->next();
    if (!image) return std::nullopt;
    if (taken_ == 0 && !has_second(*reader)) return BatchFrame{input, std::nullopt, std::move(*image)};
    has_ended_ = false;
    reader_ = std::move(reader);
    return BatchFrame{input, taken_++, std::move(*image)};
  }

  // Returns whether this is the first failure.
  bool give_up() {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    reader_.reset();
    second_.reset();
    return !std::exchange(has_failed_, true);
  }

 private:
  // A damaged second frame does not cost the first.
  bool has_second(FrameReader& reader) {
    try {
      second_ = reader.next();
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
    return second_ || error_;
  }

  std::mutex mutex_;
  std::unique_ptr<FrameReader> reader_;
  std::optional<Image> second_;
  std::exception_ptr error_;
  std::size_t taken_ = 0;
  bool has_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace

bool is_named_like_video(const fs::path& file) { return has_extension(file, kVideoExtensions); }

std::vector<BatchInput> list_inputs(const std::vector<fs::path>& paths,
                                    const std::function<bool(const fs::path&)>& is_own, const NoteSink& note) {
  std::vector<BatchInput> inputs;
  for (const fs::path& path : paths) {
    if (std::error_code unreadable; path == kStandardStream || !fs::is_directory(path, unreadable)) {
      inputs.push_back({path, path == kStandardStream ? "stdin" : path.filename()});
      continue;
    }
    FolderWalk walk{is_own};
    walk.visit(path, "");
    if (walk.found.empty()) throw std::runtime_error(path.string() + ": the folder has no image or video");
    if (!walk.others.empty()) {
      note(fmt::format("{}: left out, as not named like an image or a video: {}{}", path.string(),
                       walk.others.front().string(),
                       walk.others.size() == 1 ? "" : fmt::format(" and {} more", walk.others.size() - 1)));
    }
    inputs.insert(inputs.end(), walk.found.begin(), walk.found.end());
  }
  return inputs;
}

std::size_t run_batch(const std::vector<BatchInput>& inputs, const ReadOptions& options, int threads,
                      const BatchHandlers& handlers) {
  std::vector<FrameQueue> queues(inputs.size());
  std::atomic<std::size_t> next_input = 0;
  std::atomic<std::size_t> failures = 0;
  const auto drain = [&](std::size_t n) {
    try {
      while (const std::optional<BatchFrame> frame = queues[n].take(n, inputs[n].path, options)) handlers.work(*frame);
    } catch (const std::exception& error) {
      if (!queues[n].give_up()) return;
      ++failures;
      handlers.fail(error);
    }
  };
  // A thread takes whole inputs while there are any, and then helps with the frames of the others.
  const auto work = [&] {
    for (std::size_t n = next_input++; n < inputs.size(); n = next_input++) drain(n);
    for (std::size_t n = 0; n < inputs.size(); ++n) drain(n);
  };
  std::vector<std::jthread> helpers;
  for (int n = 1; n < threads; ++n) helpers.emplace_back(work);
  work();
  helpers.clear();
  return failures;
}

}  // namespace twistor
