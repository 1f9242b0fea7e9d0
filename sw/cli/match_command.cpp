#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "cli/detector.hpp"
#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "features/pictures.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"
#include "programs/match/match.hpp"

namespace twistor::cli {
namespace {

// What the user has given for one side of the match.
struct Side {
  std::filesystem::path image_file;
  std::filesystem::path key_file;
  std::optional<Image> image;
  std::vector<Keypoint> keypoints;
};

class MatchCommand {
 public:
  explicit MatchCommand(Arguments& arguments) : detector_(declare(arguments)), engine_(arguments) {}

  void run() {
    const int ratio = match::hundredths(ratio_);
    std::vector<std::filesystem::path> inputs = files_;
    for (const Side& side : sides_) inputs.insert(inputs.end(), {side.image_file, side.key_file});
    std::erase(inputs, "");
    const bool as_lowe = files_.empty() && inputs.size() == 4;
    if (!as_lowe && (files_.size() != 2 || inputs.size() != 2)) {
      throw UsageError("name two images or .key files, or give all of -im1, -k1, -im2 and -k2");
    }
    engine_.check_files({{output_, as_lowe ? ".pgm" : ".txt"}, {drawing_, ".png"}}, inputs);
    read_sides();

    Stats stats;
    const std::vector<match::Match> matches = find_matches(ratio, stats);
    std::vector<PointPair> pairs;
    std::string text;
    for (const match::Match& each : matches) {
      const Keypoint& one = sides_[0].keypoints[each.query];
      const Keypoint& other = sides_[1].keypoints[each.nearest];
      pairs.push_back({{one.x, one.y}, {other.x, other.y}});
      text += fmt::format("{} {} {:.2f} {:.2f} {:.2f} {:.2f} {:.1f}\n", each.query, each.nearest, one.x, one.y, other.x,
                          other.y, std::sqrt(each.squared_distance));
    }
    std::vector<OutputFile> files{
        {output_, as_lowe ? pgm_for(output_, draw_matches_in_grey(*sides_[0].image, *sides_[1].image, pairs)) : text}};
    if (!drawing_.empty()) {
      files.push_back({drawing_, encode_png(draw_matches(*sides_[0].image, *sides_[1].image, pairs))});
    }
    engine_.finish(std::move(files), stats_json(engine_.described(std::move(stats))));
    say(fmt::format("Found {} matches.", matches.size()));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"FILE", "", "Two images or feature files. Each feature of the first is sought in the second"},
                    files_);
    arguments.path({"-o,--output", "FILE", "Write here, not to standard output"}, output_);
    arguments.path({"--draw", "FILE", "Draw both images and the matches as a PNG"}, drawing_);
    arguments.real({"--ratio", "X", "Limit of the nearest's distance over the second's"}, ratio_, 0.01, 1);

    Arguments lowe = arguments.group("As Lowe's program, also with one dash; the output is then a PGM");
    for (std::size_t n = 0; n < sides_.size(); ++n) {
      lowe.path({fmt::format("--im{}", n + 1), "IMAGE", "An image"}, sides_.at(n).image_file);
      lowe.path({fmt::format("--k{}", n + 1), "KEYS", "Its .key file"}, sides_.at(n).key_file);
    }
    return arguments;
  }

  void read_either(Side& side, const std::filesystem::path& file) const {
    ImageOrKeypoints given = read_image_or_features(file, detector_.read_options());
    (given.image ? side.image_file : side.key_file) = file;
    side.image = std::move(given.image);
    side.keypoints = std::move(given.keypoints);
  }

  // All files are read before the first long run.
  void read_sides() {
    for (std::size_t n = 0; n < sides_.size(); ++n) {
      Side& side = sides_.at(n);
      if (files_.empty()) {
        side.image = read_image(side.image_file, detector_.read_options());
        side.keypoints = read_key_file(side.key_file);
      } else {
        read_either(side, files_[n]);
      }
      if (!drawing_.empty() && !side.image) throw UsageError("--draw needs images: name them with -im1 and -im2");
    }
    for (const Option& option : detector_.options()) {
      if (option.given() && !sides_[0].key_file.empty() && !sides_[1].key_file.empty()) {
        throw UsageError(fmt::format("{} needs an image without a .key file", option.name()));
      }
    }
  }

  std::vector<match::Match> find_matches(int ratio, Stats& stats) {
    for (Side& side : sides_) {
      Stats unreported;
      if (side.key_file.empty()) {
        side.keypoints = detector_.keypoints(engine_.without_waveform(), side.image_file, *side.image, unreported);
      }
    }
    const match::Job job{descriptors_of(sides_[0].keypoints), descriptors_of(sides_[1].keypoints), ratio};
    std::vector<match::Match> matches =
        engine_.compute_job("match", stats, job, match::golden_matches, match::device_matches);
    stats.facts = {{"first_keypoints", std::ssize(job.queries)},
                   {"second_keypoints", std::ssize(job.descriptors)},
                   {"matches", std::ssize(matches)}};
    return matches;
  }

  std::vector<std::filesystem::path> files_;
  std::array<Side, 2> sides_;
  std::filesystem::path output_ = kStandardStream;
  std::filesystem::path drawing_;
  double ratio_ = match::kLoweRatio / 100.0;
  Detector detector_;
  Engine engine_;
};

const Registration<MatchCommand> kMatch("match", "Match the features of two images");

}  // namespace
}  // namespace twistor::cli
