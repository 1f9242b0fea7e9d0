#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

#include "cli/detector.hpp"
#include "cli/subcommand.hpp"
#include "driver/twistor_find.h"
#include "features/locate.hpp"
#include "image/batch.hpp"
#include "image/contact_sheet.hpp"
#include "image/frames.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

std::string sighting_line(std::size_t frame, const std::filesystem::path& file, const Sighting& sighting) {
  using Json = nlohmann::ordered_json;
  Json line{{"frame", frame},
            {"file", file.string()},
            {"found", sighting.found},
            {"matches", sighting.matches},
            {"inliers", sighting.inliers}};
  if (sighting.found) {
    const auto rounded = [](double place) { return std::round(place * 1000) / 1000 + 0.0; };
    line["homography"] = sighting.homography;
    for (const Point& corner : sighting.corners) line["corners"].push_back({rounded(corner.x), rounded(corner.y)});
  }
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

class FindCommand : public Subcommand {
 public:
  explicit FindCommand(Arguments& arguments) : detector_(declare(arguments)), engine_(arguments) {}

  void run() override {
    if (files_.size() < (previous_ ? 1 : 2)) {
      throw UsageError("name an object and its frames, or give --previous and the frames");
    }
    list_frames();
    OutputStream output(output_);
    const std::optional<KnownObject> object = previous_ ? std::nullopt : std::optional(read_object(files_.front()));
    options_.extract = detector_.settings();
    if (!mask_.empty()) options_.extract.mask = read_mask(mask_, reading());
    options_.lists_inliers = !drawing_.empty();
    try {
      Progress line = engine_.progress("find");
      Session session = engine_.configured(line).open("find");
      locate(
          session, object, options_, [this] { return next_frame(); },
          [&](const Image& frame, const Sighting& sighting) {
            line.clear();
            note(frame, sighting);
            output.write(sighting_line(frames_done_++, file(), sighting));
            const std::scoped_lock lock(pending_mutex_);
            pending_.pop_front();
          });
    } catch (const std::invalid_argument& error) {
      if (pending_.empty()) throw;
      throw std::runtime_error(input_name(file()) + ": " + error.what());
    }
    std::vector<OutputFile> pictures;
    if (!drawing_.empty() && !draws_each()) pictures.push_back({drawing_, encode_png(sheet_.drawn())});
    output.close();
    engine_.finish(std::move(pictures), stats_.size() == 1 ? stats_json(stats_.front()) : stats_json(stats_));
    output.commit();
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"FILE", "", "The object, as an image or a feature file; then images, videos or folders"}, files_);
    const Option previous =
        arguments.flag("--previous", previous_, "Name no object, and seek each frame in the one after it");
    arguments.path({"-o,--output", "FILE", "Write here, not to standard output"}, output_);
    arguments.path({"--draw", "FILE", "Draw the outline and inliers: up to 12 frames in a PNG, or all in a folder"},
                   drawing_);
    arguments.path({"--mask", "FILE", "Find no feature of a frame where this is black"}, mask_);
    const auto read_size = [this](const std::string& text) {
      const std::vector<std::string_view> sides = split(text, 'x');
      if (sides.size() != 2) throw std::invalid_argument("expected a size such as 640x480");
      object_width_ = static_cast<int>(parse_integer(sides[0], 1, UINT16_MAX));
      object_height_ = static_cast<int>(parse_integer(sides[1], 1, UINT16_MAX));
    };
    arguments.once({"--object-size", "WxH", "Of a feature file's picture; else its keypoints' extent"}, read_size)
        .excludes(previous);

    Arguments fit = arguments.group("Matching and RANSAC");
    declare_ratio(fit, options_.ratio);
    fit.real({"--tolerance", "X", "An inlier's largest error, in pixels"}, options_.tolerance, 0.25, 128);
    fit.integer({"--max-trials", "N", "Try no more samples than this"}, options_.max_trials, TWISTOR_FIND_ROUND_TRIALS,
                TWISTOR_FIND_MAX_TRIALS);
    fit.integer({"--sample-seed", "N", "Vary the samples"}, options_.seed, 0, UINT16_MAX);
    return arguments;
  }

  [[nodiscard]] bool draws_each() const {
    return !drawing_.empty() && drawing_ != kStandardStream &&
           (!drawing_.has_extension() || std::filesystem::is_directory(drawing_));
  }

  [[nodiscard]] std::filesystem::path drawing_of(std::size_t frame) const {
    return drawing_ / fmt::format("{:06}{}", frame, kFoundSuffix);
  }

  [[nodiscard]] ReadOptions reading() const {
    ReadOptions options = detector_.read_options();
    options.as_shown = true;
    return options;
  }

  // Of the oldest frame that has no line yet.
  [[nodiscard]] const std::filesystem::path& file() {
    const std::scoped_lock lock(pending_mutex_);
    return inputs_[pending_.front()].path;
  }

  void list_frames() {
    const auto is_own = [this](const std::filesystem::path& entry) {
      std::error_code missing;
      return entry.string().ends_with(kFoundSuffix) || std::filesystem::equivalent(entry, drawing_, missing) ||
             std::filesystem::equivalent(entry, mask_, missing);
    };
    inputs_ = list_inputs({files_.begin() + (previous_ ? 0 : 1), files_.end()}, is_own, reading().note);
    std::vector<std::filesystem::path> read{mask_};
    if (!previous_) read.push_back(files_.front());
    for (const BatchInput& input : inputs_) read.push_back(input.path);
    guard_ = engine_.check_files({{output_, ".json .jsonl .txt"}, {draws_each() ? "" : drawing_, ".png"}}, read);
    if (!draws_each()) return;
    make_folder(drawing_);
    // Each input has at least one frame. The others claim their names as they come.
    for (std::size_t frame = 0; frame < inputs_.size(); ++frame) guard_.claim({drawing_of(frame), ".png"});
  }

  [[nodiscard]] KnownObject read_object(const std::filesystem::path& path) const {
    ImageOrKeypoints given = read_image_or_features(path, reading());
    KnownObject object{std::move(given.keypoints), object_width_, object_height_};
    if (given.image) {
      if (object_width_ != 0) throw UsageError("--object-size is for a feature file: an image has its own");
      Stats unreported;
      object = {detector_.keypoints(engine_.without_waveform(), path, *given.image, unreported), given.image->width,
                given.image->height};
    }
    if (object.keypoints.size() < TWISTOR_FIND_MIN_INLIERS) {
      say(fmt::format("{}: the object has {} features, and cannot be found with fewer than {}", input_name(path),
                      object.keypoints.size(), TWISTOR_FIND_MIN_INLIERS));
    }
    return object;
  }

  std::optional<Image> next_frame() {
    std::optional<Image> frame = reader_ ? reader_->next() : std::nullopt;
    if (!frame && opened_ < inputs_.size()) frame = reader_.emplace(inputs_[opened_++].path, reading()).next();
    const std::scoped_lock lock(pending_mutex_);
    if (frame) pending_.push_back(opened_ - 1);
    return frame;
  }

  void note(const Image& frame, const Sighting& sighting) {
    if (draws_each()) {
      if (frames_done_ >= inputs_.size()) guard_.claim({drawing_of(frames_done_), ".png"});
      write_file(drawing_of(frames_done_), encode_png(draw_sighting(frame, sighting)));
    } else if (!drawing_.empty()) {
      sheet_.add(draw_sighting(frame, sighting));
    }
    Stats stats = engine_.described({{{"image", input_name(file())},
                                      {"frame", static_cast<std::int64_t>(frames_done_)},
                                      {"keypoints", std::int64_t{sighting.features}},
                                      {"matches", std::int64_t{sighting.matches}},
                                      {"trials", std::int64_t{sighting.trials}},
                                      {"inliers", std::int64_t{sighting.inliers}}},
                                     sighting.run});
    if (engine_.writes_stats()) stats_.push_back(std::move(stats));
  }

  static constexpr std::string_view kFoundSuffix = ".found.png";

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_ = kStandardStream;
  std::filesystem::path drawing_;
  std::filesystem::path mask_;
  bool previous_ = false;
  int object_width_ = 0;
  int object_height_ = 0;
  LocateOptions options_;

  std::vector<BatchInput> inputs_;
  OutputGuard guard_;
  std::size_t opened_ = 0;
  std::optional<FrameReader> reader_;
  std::mutex pending_mutex_;
  std::deque<std::size_t> pending_;  // the input of each frame that has been read and has no line yet
  std::size_t frames_done_ = 0;
  ContactSheet sheet_;
  std::vector<Stats> stats_;

  Detector detector_;
  Engine engine_;  // last, so that its options follow the others in the help
};

const Registration<FindCommand> kFind("find", "Find an object in images or video");

}  // namespace
}  // namespace twistor::cli
