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
#include "image/canvas.hpp"
#include "image/frames.hpp"
#include "image/image_file.hpp"
#include "programs/match/match.hpp"

namespace twistor::cli {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value) { return std::round(value * 1000) / 1000 + 0.0; }

void add_sighting(Json& line, const Sighting& sighting, bool lists_pairs) {
  line.update({{"found", sighting.found}, {"matches", sighting.matches}, {"inliers", sighting.inliers}});
  if (!sighting.found) {
    line["reason"] = sighting.reason;
    return;
  }
  line["homography"] = sighting.homography;
  for (const Point& corner : sighting.corners) line["corners"].push_back({rounded(corner.x), rounded(corner.y)});
  line.update({{"error", rounded(sighting.error)}, {"visible", rounded(sighting.visible)}});
  if (sighting.pose) line.update({{"rotation", sighting.pose->rotation}, {"translation", sighting.pose->translation}});
  if (!lists_pairs) return;
  for (const auto& [object, frame] : sighting.pairs) {
    line["pairs"].push_back({rounded(object.x), rounded(object.y), rounded(frame.x), rounded(frame.y)});
  }
}

// Each object has a value of its own, or all share one.
template <typename Value>
Value value_for(std::size_t object, const std::vector<Value>& values) {
  return values.empty() ? Value{} : values[values.size() == 1 ? 0 : object];
}

class FindCommand {
 public:
  explicit FindCommand(Arguments& arguments) : detector_(declare(arguments)), engine_(arguments) {}

  void run() {
    match::hundredths(options_.fit.ratio);  // refuses it before any work
    sort_files();
    list_frames();
    OutputStream output(output_);
    const std::vector<KnownObject> objects = read_objects();
    options_.extract = detector_.settings();
    if (!mask_.empty()) options_.extract.mask = read_mask(mask_, reading());
    options_.motion = find::motion_named(model_);
    options_.lists_inliers = lists_pairs_ || !drawing_.empty();
    try {
      Progress line = engine_.progress("find");
      Session session = engine_.configured(line).open("find");
      locate(
          session, objects, options_, [this] { return next_frame(); },
          [&](const Image& frame, const FrameSightings& seen) {
            line.clear();
            note(frame, seen);
            output.write(lines_of(seen));
            ++frames_done_;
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
    const auto read_object = [this](const std::string& text) { objects_.emplace_back(text); };
    arguments.repeated({"--object", "FILE", "One of several objects; then all other files are frames"}, read_object)
        .excludes(previous);
    arguments.flag("--pairs", lists_pairs_, "List the inliers' places");
    arguments.path({"-o,--output", "FILE", "Write here, not to standard output"}, output_);
    arguments.path({"--draw", "FILE", "Draw the outline and inliers: up to 12 frames in a PNG, or all in a folder"},
                   drawing_);
    arguments.path({"--mask", "FILE", "Find no feature of a frame where this is black"}, mask_);
    const auto read_size = [this](const std::string& text) {
      const std::vector<std::string_view> sides = split(text, 'x');
      if (sides.size() != 2) throw std::invalid_argument("expected a size such as 640x480");
      object_sizes_.push_back({static_cast<int>(parse_integer(sides[0], 1, UINT16_MAX)),
                               static_cast<int>(parse_integer(sides[1], 1, UINT16_MAX))});
    };
    arguments.repeated({"--object-size", "WxH", "Of a feature file's picture; else its keypoints' extent"}, read_size)
        .excludes(previous);

    Arguments fit = arguments.group("Matching and fitting");
    fit.choice({"--model", "similarity|affine|homography", "The kind of map"}, model_);
    // --seed is the engine's.
    fit.options(options_.fit, [](const std::string& name) { return name == "seed" ? "sample_seed" : name; });
    declare_camera(arguments.group("Rotation and translation"), previous);
    return arguments;
  }

  void declare_camera(Arguments arguments, Option previous) {
    const auto read_focal_length = [this](const std::string& text) {
      options_.focal_length = parse_real(text, 1, 1e9);
    };
    const auto read_size = [this](const std::string& text) {
      const std::vector<std::string_view> sides = split(text, 'x');
      if (sides.empty() || sides.size() > 2)
        throw std::invalid_argument("expected a width, or a size such as 0.21x0.297");
      real_sizes_.push_back({parse_real(sides[0], 1e-9, 1e9), sides.size() == 2 ? parse_real(sides[1], 1e-9, 1e9) : 0});
    };
    const auto read_point = [this](const std::string& text) {
      const std::vector<std::string_view> axes = split(text, ',');
      if (axes.size() != 2) throw std::invalid_argument("expected a place such as 319.5,239.5");
      options_.principal_point = {parse_real(axes[0], -1e9, 1e9), parse_real(axes[1], -1e9, 1e9)};
    };
    Option focal_length =
        arguments.once({"--focal-length", "X", "The camera's, in the frames' pixels"}, read_focal_length);
    Option real_size = arguments.repeated({"--real-size", "W[xH]", "Of the object's picture, in any unit"}, read_size);
    focal_length.needs(real_size);
    real_size.needs(focal_length).excludes(previous);
    arguments.once({"--principal-point", "X,Y", "The camera's; else the frame's centre"}, read_point)
        .needs(focal_length);
  }

  // Leaves only the frames in files_.
  void sort_files() {
    names_objects_ = !objects_.empty();
    if (!previous_ && !names_objects_ && !files_.empty()) {
      objects_.push_back(files_.front());
      files_.erase(files_.begin());
    }
    if (files_.empty()) throw UsageError("name an object and its frames, or give --previous and the frames");
    if (real_sizes_.size() > 1 && real_sizes_.size() != objects_.size()) {
      throw UsageError("give --real-size once, or once for each object");
    }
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
    inputs_ = list_inputs(files_, is_own, reading().note);
    std::vector<std::filesystem::path> read = objects_;
    read.push_back(mask_);
    for (const BatchInput& input : inputs_) read.push_back(input.path);
    guard_ = engine_.check_files({{output_, ".json .jsonl .txt"}, {draws_each() ? "" : drawing_, ".png"}}, read);
    if (!draws_each()) return;
    make_folder(drawing_);
    // Each input has at least one frame. The others claim their names as they come.
    for (std::size_t frame = 0; frame < inputs_.size(); ++frame) guard_.claim({drawing_of(frame), ".png"});
  }

  [[nodiscard]] std::vector<KnownObject> read_objects() const {
    std::vector<ImageOrKeypoints> given;
    for (const std::filesystem::path& path : objects_) given.push_back(read_image_or_features(path, reading()));
    const auto unsized = static_cast<std::size_t>(
        std::ranges::count(given, false, [](const auto& each) { return each.image.has_value(); }));
    if (!object_sizes_.empty() && unsized == 0)
      throw UsageError("--object-size is for a feature file: an image has its own");
    if (object_sizes_.size() > 1 && object_sizes_.size() != unsized) {
      throw UsageError("give --object-size once, or once for each feature file");
    }
    std::vector<KnownObject> objects;
    for (std::size_t sized = 0; ImageOrKeypoints & each : given) {
      const std::filesystem::path& path = objects_[objects.size()];
      const Point real_size = value_for(objects.size(), real_sizes_);
      const auto [width, height] =
          each.image ? std::array{each.image->width, each.image->height} : value_for(sized++, object_sizes_);
      Stats unreported;
      if (each.image) each.keypoints = detector_.keypoints(engine_.without_waveform(), path, *each.image, unreported);
      if (each.keypoints.size() < TWISTOR_FIND_MIN_INLIERS) {
        say(fmt::format("{}: the object has {} features, and cannot be found with fewer than {}", input_name(path),
                        each.keypoints.size(), TWISTOR_FIND_MIN_INLIERS));
      }
      objects.push_back({std::move(each.keypoints), width, height, real_size.x, real_size.y});
    }
    return objects;
  }

  std::optional<Image> next_frame() {
    std::optional<Image> frame = reader_ ? reader_->next() : std::nullopt;
    if (!frame && opened_ < inputs_.size()) frame = reader_.emplace(inputs_[opened_++].path, reading()).next();
    const std::scoped_lock lock(pending_mutex_);
    if (frame) pending_.push_back(opened_ - 1);
    return frame;
  }

  [[nodiscard]] std::string lines_of(const FrameSightings& seen) {
    std::string lines;
    for (const Sighting& sighting : seen.sightings) {
      Json line{{"frame", frames_done_}, {"file", file().string()}};
      if (names_objects_) line["object"] = objects_[sighting.object].string();
      if (options_.fit.copies > 1) line["copy"] = sighting.copy;
      add_sighting(line, sighting, lists_pairs_);
      lines += line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    }
    return lines;
  }

  void note(const Image& frame, const FrameSightings& seen) {
    if (draws_each()) {
      if (frames_done_ >= inputs_.size()) guard_.claim({drawing_of(frames_done_), ".png"});
      write_file(drawing_of(frames_done_), encode_png(draw_sightings(frame, seen)));
    } else if (!drawing_.empty()) {
      sheet_.add(draw_sightings(frame, seen));
    }
    const auto total = [&](std::uint32_t Sighting::*count) {
      std::int64_t sum = 0;
      for (const Sighting& sighting : seen.sightings) sum += sighting.*count;
      return sum;
    };
    Stats stats = engine_.described({{{"image", input_name(file())},
                                      {"frame", static_cast<std::int64_t>(frames_done_)},
                                      {"keypoints", std::int64_t{seen.features}},
                                      {"matches", total(&Sighting::matches)},
                                      {"trials", total(&Sighting::trials)},
                                      {"inliers", total(&Sighting::inliers)}},
                                     seen.run});
    if (engine_.writes_stats()) stats_.push_back(std::move(stats));
  }

  static constexpr std::string_view kFoundSuffix = ".found.png";

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_ = kStandardStream;
  std::filesystem::path drawing_;
  std::filesystem::path mask_;
  bool previous_ = false;
  bool lists_pairs_ = false;
  bool names_objects_ = false;
  std::string model_ = "homography";
  std::vector<std::filesystem::path> objects_;
  std::vector<std::array<int, 2>> object_sizes_;
  std::vector<Point> real_sizes_;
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

const Registration<FindCommand> kFind("find", "Find objects in images or video");

}  // namespace
}  // namespace twistor::cli
