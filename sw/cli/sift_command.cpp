#include <fmt/format.h>
#include <unistd.h>

#include "cli/detector.hpp"
#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "features/pyramid_pictures.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

namespace fs = std::filesystem;

struct SiftJob {
  fs::path image;
  fs::path features;
  fs::path drawing;  // may be empty
};

class SiftCommand : public Subcommand {
 public:
  explicit SiftCommand(Arguments& arguments) : detector_(declare(arguments)), engine_(arguments) {}

  void run() override {
    if (images_.empty() && isatty(STDIN_FILENO) != 0) throw UsageError("name an image, or pipe one in");
    if (images_.empty()) images_.emplace_back(kStandardStream);
    if (folder_.empty()) {
      run_one();
    } else {
      run_many();
    }
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"IMAGE", "", "PNG, PGM, PPM or JPEG; standard input if none is named"}, images_);
    const Option output = arguments.path({"-o,--output", "FILE", "Write here, not to standard output"}, output_);
    const Option folder =
        arguments.path({"-d,--output-dir", "FOLDER", "Write a file for each image here"}, folder_).excludes(output);
    arguments.choice({"--format", "key|colmap", "Lowe's .key, or COLMAP's text"}, format_);
    arguments.path({"--draw", "FILE", "Draw the keypoints as a PNG; with -d, names a folder"}, drawing_);
    arguments.path({"--pyramid", "FOLDER", "Write the golden model's levels as PNGs"}, pyramid_).excludes(folder);
    return arguments;
  }

  void run_one() {
    if (images_.size() > 1) throw UsageError("several images need a folder for their features: name it with -d");
    const SiftJob job{images_.front(), output_, drawing_};
    engine_.check({job.features, job.drawing}, images_);
    const Image image = read_image(job.image);
    if (!pyramid_.empty()) write_pyramid(image);
    std::vector<OutputFile> files;
    const Stats stats = extract(job, image, files);
    engine_.finish(std::move(files), stats_json(stats));
  }

  // One bad file does not cost the others their results.
  void run_many() {
    std::vector<Stats> all;
    for (const SiftJob& job : checked_jobs()) {
      try {
        std::vector<OutputFile> files;
        Stats stats = extract(job, read_image(job.image), files);
        write_files(files);
        all.push_back(std::move(stats));
      } catch (const std::runtime_error& error) {
        report(error);
      }
    }
    if (!all.empty()) engine_.finish({}, stats_json(all));
    if (all.size() < images_.size()) {
      throw std::runtime_error(fmt::format("{} of {} images failed", images_.size() - all.size(), images_.size()));
    }
  }

  [[nodiscard]] std::vector<SiftJob> checked_jobs() const {
    if (engine_.writes_waveform() && images_.size() > 1) throw UsageError("--wave takes one image");
    std::vector<SiftJob> jobs;
    std::vector<fs::path> outputs;
    for (const fs::path& image : images_) {
      if (image == kStandardStream) throw UsageError("standard input has no name to give its file in -d: use -o");
      const std::string stem = image.stem();
      // Bundler and COLMAP look for these names.
      const std::string name = format_ == "key" ? stem + ".key" : image.filename().string() + ".txt";
      jobs.push_back({image, folder_ / name, drawing_.empty() ? "" : drawing_ / (stem + ".keypoints.png")});
      outputs.insert(outputs.end(), {jobs.back().features, jobs.back().drawing});
    }
    make_folder(folder_);
    if (!drawing_.empty()) make_folder(drawing_);
    engine_.check(outputs, images_);
    return jobs;
  }

  void write_pyramid(const Image& image) const {
    make_folder(pyramid_);
    draw_pyramid(image, detector_.first_octave(), [this](const std::string& name, const Image& picture) {
      const fs::path file = pyramid_ / (name + ".png");
      check_outputs({file}, images_);
      write_file(file, encode_png(picture));
    });
  }

  Stats extract(const SiftJob& job, const Image& image, std::vector<OutputFile>& files) const {
    Stats stats;
    const std::vector<Keypoint> keypoints = detector_.keypoints(engine_, job.image, image, stats);
    files.push_back({job.features, format_ == "key" ? format_key(keypoints) : format_colmap(keypoints)});
    if (!job.drawing.empty()) files.push_back({job.drawing, encode_png(draw_keypoints(image, keypoints))});
    stats.facts = {{"image", input_name(job.image)},
                   {"width", image.width},
                   {"height", image.height},
                   {"first_octave", detector_.first_octave()},
                   {"keypoints", std::ssize(keypoints)}};
    return engine_.described(std::move(stats));
  }

  std::vector<fs::path> images_;
  fs::path output_ = kStandardStream;
  fs::path folder_;
  fs::path drawing_;
  fs::path pyramid_;
  std::string format_ = "key";
  Detector detector_;
  Engine engine_;  // last, so that its options follow the others in the help
};

const Registration<SiftCommand> kSift("sift", "Find the SIFT features of images");

}  // namespace
}  // namespace twistor::cli
