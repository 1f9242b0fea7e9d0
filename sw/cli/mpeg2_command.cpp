#include <fmt/format.h>

#include <optional>
#include <utility>

#include "cli/engine.hpp"
#include "cli/progress.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"
#include "programs/mpeg2/mpeg2.hpp"
#include "programs/mpeg2/unpacker.hpp"

namespace twistor::cli {
namespace {

// Writes each frame as it comes: as a numbered PNG, or to a YUV4MPEG2 file.
class FrameWriter {
 public:
  using Guard = std::function<void(const Output&)>;

  FrameWriter(std::filesystem::path name, Guard guard) : name_(std::move(name)), guard_(std::move(guard)) {
    guard_(takes_rgb() ? Output{numbered(1), ".png"} : Output{name_, ".y4m .png"});
  }

  [[nodiscard]] bool takes_rgb() const { return name_.extension() == ".png"; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] const mpeg2::Sequence& sequence() const { return sequence_; }  // of the last frame
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  void write(const mpeg2::Frame& frame) {
    if (takes_rgb()) {
      guard_({numbered(frames_ + 1), ".png"});
      write_file(numbered(frames_ + 1), encode_png(to_canvas(frame)));
    } else {
      if (frame.sequence.width != sequence_.width || frame.sequence.height != sequence_.height) start_part(frame);
      if (frame.sequence.frame_rate != written_rate_) ++frames_at_other_rates_;
      stream_->write(y4m_frame(frame));
    }
    sequence_ = frame.sequence;
    ++frames_;
  }

  void finish() {
    if (stream_) stream_->commit();
    stream_.reset();
    if (const std::int64_t count = std::exchange(frames_at_other_rates_, 0); count != 0) {
      notes_.push_back(fmt::format("the rate changes: {} of the frames are not at the header's {}:{}", count,
                                   written_rate_[0], written_rate_[1]));
    }
  }

 private:
  [[nodiscard]] std::filesystem::path numbered(std::int64_t number) const {
    return name_.parent_path() / fmt::format("{}-{:04}{}", name_.stem().string(), number, name_.extension().string());
  }

  // A YUV4MPEG2 file has one size, so the video goes on in another file when that changes.
  void start_part(const mpeg2::Frame& first) {
    finish();
    std::filesystem::path part = name_;
    if (frames_ != 0) {
      const std::string change = fmt::format("the size changes to {}x{} at frame {}", first.sequence.width,
                                             first.sequence.height, frames_ + 1);
      if (name_.extension() != ".y4m" || !is_regular_file(name_)) {
        throw std::runtime_error(change + ": write NAME.y4m or NAME.png to get the rest");
      }
      part = numbered(frames_ + 1);
      guard_({part, ".y4m"});
      notes_.push_back(change + ", so the video goes on in " + part.string());
    }
    stream_.emplace(part);
    stream_->write(y4m_header(first));
    written_rate_ = first.sequence.frame_rate;
  }

  std::filesystem::path name_;
  Guard guard_;
  std::optional<OutputStream> stream_;
  mpeg2::Sequence sequence_;
  std::array<int, 2> written_rate_{};
  std::int64_t frames_ = 0;
  std::int64_t frames_at_other_rates_ = 0;
  std::vector<std::string> notes_;
};

class Mpeg2Command : public Subcommand {
 public:
  explicit Mpeg2Command(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() override {
    FrameWriter writer(output_, [&](const Output& output) { engine_.check_files({output}, {input_}); });
    InputStream input = naming_input(input_, [&] { return InputStream(input_); });
    mpeg2::Unpacker unpacker = naming_input(input_, [&] { return mpeg2::Unpacker(input, video_); });
    Stats stats;
    const mpeg2::Losses losses = naming_input(input_, [&] { return decode(input, unpacker, writer, stats); });
    writer.finish();

    std::vector<std::string> notes = describe(losses);
    notes.insert(notes.end(), writer.notes().begin(), writer.notes().end());
    if (unpacker.videos() > 1) {
      notes.push_back(fmt::format("decoded video {} of {}; --video chooses another", video_, unpacker.videos()));
    }
    for (const std::string& note : notes) say(fmt::format("twistor: {}: {}", input_name(input_), note));
    stats.facts = {{"width", writer.sequence().width},
                   {"height", writer.sequence().height},
                   {"frames", writer.frames()},
                   {"skipped_pictures", losses.skipped_pictures()},
                   {"concealed_slices", losses.concealed_slices},
                   {"cut_pictures", losses.is_cut ? 1 : 0}};
    engine_.finish({}, stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.path({"STREAM", "", "MPEG-2 or MPEG-1 video, bare or in a container; - is standard input"}, input_)
        .required();
    arguments.path({"-o,--output", "FILE", "Write NAME.y4m; or for NAME.png, NAME-0001.png and so on"}, output_)
        .required();
    arguments.integer({"--video", "N", "Which of the container's videos"}, video_, 1, 1000);
    return arguments;
  }

  mpeg2::Losses decode(const InputStream& input, mpeg2::Unpacker& unpacker, FrameWriter& writer, Stats& stats) const {
    Progress progress = engine_.progress("mpeg2");
    const auto show_progress = [&](std::uint64_t cycles) {
      std::string text = fmt::format("{} frames", writer.frames());
      if (input.size() > 0) text += fmt::format(", {}% read", 100 * input.position() / *input.size());
      if (cycles != 0) text += fmt::format(", {:.2f} million cycles", static_cast<double>(cycles) / 1e6);
      progress.update(text);
    };
    const auto show = [&](const mpeg2::Frame& frame) {
      writer.write(frame);
      if (engine_.is("golden")) show_progress(0);
    };
    const auto on_device = [&](Processor& processor, const Program& program, const mpeg2::Job& job,
                               RunOptions options) {
      options.progress = show_progress;
      return mpeg2::device_decode(processor, program, job, options);
    };
    const mpeg2::Job job{.read = [&] { return unpacker.read(); }, .show = show, .makes_rgb = writer.takes_rgb()};
    return engine_.compute_job("mpeg2", stats, job, mpeg2::golden_decode, on_device);
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  std::size_t video_ = 1;
  Engine engine_;
};

const Registration<Mpeg2Command> kMpeg2("mpeg2", "Decode MPEG-2 and MPEG-1 video");

}  // namespace
}  // namespace twistor::cli
