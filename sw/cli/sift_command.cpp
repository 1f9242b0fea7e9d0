#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "cli/detector.hpp"
#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "features/pictures.hpp"
#include "image/batch.hpp"
#include "image/frames.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDrawingSuffix = ".keypoints.png";

struct SiftJob {
  fs::path image;
  fs::path features;
  fs::path drawing;  // may be empty
  fs::path mask;     // may be empty
};

// An image on its way through a board, or the failure that takes its place in the order.
struct BoardFrame {
  BatchFrame given;
  SiftJob job = {};
  std::optional<Extraction> work = {};
  std::exception_ptr error = {};
  std::vector<Keypoint> keypoints = {};
  Stats stats = {};

  // Keeps what `step` throws, with the image's name.
  template <typename Step>
  void attempt(Step step) {
    try {
      if (!error) naming_input(job.image, step);
    } catch (const std::exception&) {
      error = std::current_exception();
    }
  }
};

class SiftCommand {
 public:
  explicit SiftCommand(Arguments& arguments) : detector_(declare(arguments)), engine_(arguments) {}

  void run() {
    if (images_.empty() && isatty(STDIN_FILENO) != 0) throw UsageError("name an image, or pipe one in");
    if (images_.empty()) images_.emplace_back(kStandardStream);
    if (!format_option_.given() && output_.extension() == ".npz") format_ = "npz";
    if (folder_.empty()) {
      run_one();
    } else {
      run_many();
    }
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"IMAGE", "", "Images, or with -d also videos and folders; standard input if none is named"},
                    images_);
    const Option output = arguments.path({"-o,--output", "FILE", "Write here, not to standard output"}, output_);
    const Option folder =
        arguments.path({"-d,--output-dir", "FOLDER", "Write a file for each image here"}, folder_).excludes(output);
    arguments.integer({"-j,--jobs", "N", "With -d, work on this many images at once"}, threads_, 1, 1024).needs(folder);
    format_option_ =
        arguments.choice({"--format", "key|colmap|npz", "Lowe's .key, COLMAP's text or NumPy's arrays"}, format_);
    arguments.path({"--mask", "FILE", "Find no feature where this is black; or a folder of NAME.EXT.png"}, mask_);
    arguments.path({"--draw", "FILE", "Draw the keypoints as a PNG; with -d, names a folder"}, drawing_);
    arguments.path({"--pyramid", "FOLDER", "Write the golden model's levels as PNGs"}, pyramid_).excludes(folder);
    return arguments;
  }

  void run_one() {
    if (images_.size() > 1) throw UsageError("several images need a folder for their features: name it with -d");
    const fs::path& file = images_.front();
    const auto needs_folder = [&](std::string_view cause) {
      return std::runtime_error(
          fmt::format("{}: {}: name a folder for their features with -d", input_name(file), cause));
    };
    if (std::error_code unreadable; fs::is_directory(file, unreadable)) throw needs_folder("it is a folder of images");
    const SiftJob job{file, output_, drawing_, mask_for(file.filename())};
    guard_ = engine_.check_files(outputs_of(job), {file, job.mask});

    FrameReader reader(file, detector_.read_options());
    const Image image = reader.next().value_or(Image{});
    if (reader.next_stored()) throw needs_folder("it holds several images");
    std::vector<OutputFile> files;
    Stats stats;
    const std::vector<Keypoint> keypoints = detector_.keypoints(engine_, file, image, stats, mask_of(job));
    describe(job, image, std::nullopt, keypoints, stats, files);
    if (!pyramid_.empty()) write_pyramid(image);
    engine_.finish(std::move(files), stats_json(stats));
  }

  // One bad file does not cost the others their results.
  void run_many() {
    const ReadOptions reading = detector_.read_options();
    inputs_ = list_inputs(
        images_, [this](const fs::path& entry) { return is_own(entry); }, reading.note);
    check_batch();
    const std::size_t failures =
        engine_.is("board")
            ? run_on_board(reading)
            : run_batch(inputs_, reading, threads_, {[this](const BatchFrame& frame) { run_frame(frame); }, report});
    std::vector<Stats> all;
    for (auto& each : stats_) all.push_back(std::move(each.second));
    if (!all.empty()) engine_.finish({}, stats_json(all));
    if (failures != 0) throw std::runtime_error(fmt::format("{} of {} images failed", failures, inputs_.size()));
  }

  // What this or an earlier run may have put among the images.
  [[nodiscard]] bool is_own(const fs::path& entry) const {
    const fs::path extension = entry.extension();
    std::error_code no_mask;
    return extension == ".key" || extension == ".txt" || extension == ".npz" ||
           entry.string().ends_with(kDrawingSuffix) || fs::equivalent(entry, mask_, no_mask);
  }

  void check_batch() {
    if (engine_.writes_waveform() && inputs_.size() > 1) throw UsageError("--wave takes one image");
    if (threads_ > 1 && (engine_.is("board") || engine_.writes_waveform())) {
      throw UsageError("a board or a waveform takes one image at a time: leave out -j");
    }
    if (mask_ == kStandardStream) throw UsageError("with -d, --mask needs a file");
    std::vector<Output> outputs;
    std::vector<fs::path> read;
    OutputNames videos({});
    for (const BatchInput& input : inputs_) {
      const SiftJob job = job_for(input, std::nullopt);
      for (const Output& output : outputs_of(job)) {
        if (!output.path.empty()) make_folder(output.path.parent_path());
        outputs.push_back(output);
      }
      read.insert(read.end(), {job.image, job.mask});
      // Frames claim their names as they come, but this clash is plain before any work.
      if (is_named_like_video(input.path)) videos.claim(job_for(input, 0).features);
    }
    guard_ = engine_.check_files(outputs, read);
  }

  // Bundler and COLMAP look for these names.
  [[nodiscard]] SiftJob job_for(const BatchInput& input, std::optional<std::size_t> frame) const {
    const std::string stem =
        fs::path(input.name).replace_extension().string() + (frame ? fmt::format(".{:06}", *frame) : "");
    const std::string name = format_ == "colmap" ? (frame ? stem : input.name.string()) + ".txt" : stem + "." + format_;
    return {input.path, folder_ / name, drawing_.empty() ? "" : drawing_ / (stem + std::string(kDrawingSuffix)),
            mask_for(input.name)};
  }

  // A folder of masks is laid out as COLMAP's is.
  [[nodiscard]] fs::path mask_for(const fs::path& name) const {
    std::error_code unreadable;
    return fs::is_directory(mask_, unreadable) ? mask_ / (name.string() + ".png") : mask_;
  }

  [[nodiscard]] std::vector<Output> outputs_of(const SiftJob& job) const {
    const std::string_view extensions = format_ == "key" ? ".key .txt" : format_ == "npz" ? ".npz" : ".txt";
    return {{job.features, extensions, format_ != "npz"}, {job.drawing, ".png"}};
  }

  [[nodiscard]] SiftJob checked_job(const BatchFrame& frame) {
    SiftJob job = job_for(inputs_[frame.input], frame.number);
    if (frame.number) {
      if (engine_.writes_waveform()) throw UsageError("--wave takes one image");
      for (const Output& output : outputs_of(job)) guard_.claim(output);
    }
    return job;
  }

  [[nodiscard]] Image mask_of(const SiftJob& job) const {
    return job.mask.empty() ? Image{} : read_mask(job.mask, detector_.read_options());
  }

  // A simulated core is made for each frame, so that no frame's cycles depend on which came before.
  void run_frame(const BatchFrame& frame) {
    const SiftJob job = checked_job(frame);
    Stats stats;
    const std::vector<Keypoint> keypoints = detector_.keypoints(engine_, job.image, frame.image, stats, mask_of(job));
    save(job, frame, keypoints, std::move(stats));
  }

  // As run_batch() with run_frame(), but the core does not wait for the host.
  std::size_t run_on_board(const ReadOptions& reading) {
    std::vector<std::atomic<bool>> has_failed(inputs_.size());
    Progress line = engine_.progress("sift");
    Session session = engine_.configured(line).open("sift");
    // Formatting takes a good part of a frame's time, so another thread does it, one frame after another.
    std::future<void> saving = std::async(std::launch::deferred, [] {});
    const auto work_on = [&](BoardFrame given) {
      const auto frame = std::make_shared<BoardFrame>(std::move(given));
      std::atomic<bool>* failed = &has_failed[frame->given.input];
      const auto run = [&, frame, failed] {
        if (!*failed) frame->attempt([&] { frame->work.value().run(session); });
        frame->stats.run = std::exchange(session.spent, std::nullopt);
      };
      const auto conclude = [&, frame, failed] {
        if (!*failed) frame->attempt([&] { frame->keypoints = frame->work.value().keypoints(session); });
        frame->work.reset();
        saving.get();
        line.clear();
        saving =
            std::async(std::launch::async, [this, frame, failed] { *failed = *failed || !save_or_report(*frame); });
      };
      return FrameWork{frame->work ? frame->work->inputs() : std::vector<Buffer>{}, run, conclude};
    };
    session.run_series([&](const auto& hand_over) {
      for (std::size_t n = 0; n < inputs_.size(); ++n) {
        const auto prepare = [&](const BatchFrame& frame) {
          if (has_failed[n]) throw std::runtime_error("an earlier frame has failed");
          hand_over(work_on(for_board({n, frame.number, frame.image})));
        };
        const auto fail = [&](const std::exception&) {
          hand_over(work_on({.given = {n, {}, {}}, .error = std::current_exception()}));
        };
        run_batch({inputs_[n]}, reading, 1, {prepare, fail});
      }
    });
    saving.get();
    return static_cast<std::size_t>(std::count(has_failed.begin(), has_failed.end(), true));
  }

  [[nodiscard]] BoardFrame for_board(BatchFrame given) {
    BoardFrame frame{std::move(given)};
    frame.job = checked_job(frame.given);
    ExtractOptions options = detector_.settings();
    options.mask = mask_of(frame.job);
    frame.attempt([&] { frame.work.emplace(frame.given.image, options); });
    return frame;
  }

  // Returns false after reporting a failure.
  bool save_or_report(const BoardFrame& frame) {
    try {
      if (frame.error) std::rethrow_exception(frame.error);
      save(frame.job, frame.given, frame.keypoints, frame.stats);
      return true;
    } catch (const std::exception& error) {
      report(error);
      return false;
    }
  }

  void save(const SiftJob& job, const BatchFrame& frame, const std::vector<Keypoint>& keypoints, Stats stats) {
    std::vector<OutputFile> files;
    describe(job, frame.image, frame.number, keypoints, stats, files);
    write_files(files);
    const std::scoped_lock lock(stats_mutex_);
    stats_[{frame.input, frame.number.value_or(0)}] = std::move(stats);
  }

  void write_pyramid(const Image& image) {
    make_folder(pyramid_);
    const ExtractOptions& settings = detector_.settings();
    const auto write = [&](const std::string& name, const Image& picture) {
      const fs::path file = pyramid_ / (name + ".png");
      guard_.claim({file, ".png"});
      write_file(file, encode_png(picture));
    };
    draw_pyramid(working_image(image, settings), settings.sift.first_octave, write);
  }

  // Adds an image's files, and its facts.
  void describe(const SiftJob& job, const Image& image, std::optional<std::size_t> frame,
                const std::vector<Keypoint>& keypoints, Stats& stats, std::vector<OutputFile>& files) const {
    const auto format = format_ == "key" ? format_key : format_ == "npz" ? format_npz : format_colmap;
    files.push_back({job.features, format(keypoints)});
    if (!job.drawing.empty()) files.push_back({job.drawing, encode_png(draw_keypoints(image, keypoints))});
    stats.facts = {{"image", input_name(job.image)},
                   {"width", image.width},
                   {"height", image.height},
                   {"first_octave", detector_.settings().sift.first_octave},
                   {"keypoints", std::ssize(keypoints)}};
    if (frame) stats.facts.insert(stats.facts.begin() + 1, {"frame", static_cast<std::int64_t>(*frame)});
    stats = engine_.described(std::move(stats));
  }

  std::vector<fs::path> images_;
  fs::path output_ = kStandardStream;
  fs::path folder_;
  fs::path mask_;
  fs::path drawing_;
  fs::path pyramid_;
  std::string format_ = "key";
  Option format_option_{nullptr};
  int threads_ = 1;

  std::vector<BatchInput> inputs_;
  OutputGuard guard_;
  std::mutex stats_mutex_;
  std::map<std::pair<std::size_t, std::size_t>, Stats> stats_;  // by input and frame

  Detector detector_;
  Engine engine_;  // last, so that its options follow the others in the help
};

const Registration<SiftCommand> kSift("sift", "Find the SIFT features of images");

}  // namespace
}  // namespace twistor::cli
