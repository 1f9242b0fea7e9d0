#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

// All that a YUV4MPEG2 file can have only one of. Each is a name and a value.
std::array<std::pair<std::string_view, std::string>, 4> format_of(const mpeg2::Sequence& sequence) {
  return {{{"size", fmt::format("{}x{}", sequence.width, sequence.height)},
           {"pixel aspect", fmt::format("{}", fmt::join(sequence.pixel_aspect, ":"))},
           {"rate", fmt::format("{}", fmt::join(sequence.frame_rate, ":"))},
           {"chroma", sequence.is_422 ? "4:2:2" : "4:2:0"}}};
}

// Writes each frame as it comes: as a numbered PNG, or to a YUV4MPEG2 file.
class FrameWriter {
 public:
  using Guard = std::function<void(const Output&)>;

  FrameWriter(std::filesystem::path name, Guard guard) : name_(std::move(name)), guard_(std::move(guard)) {
    guard_(takes_rgb() ? Output{numbered(1), ".png"} : Output{name_, ".y4m .png"});
  }

  [[nodiscard]] bool takes_rgb() const { return name_.extension() == ".png"; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] std::int64_t repeats() const { return repeats_; }
  [[nodiscard]] const mpeg2::Sequence& sequence() const { return sequence_; }  // of the last frame
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  void write(const mpeg2::Frame& frame) {
    if (takes_rgb()) {
      guard_({numbered(frames_ + 1), ".png"});
      write_file(numbered(frames_ + 1), encode_png(to_canvas(frame)));
    } else {
      if (format_of(frame.sequence) != format_of(sequence_)) start_part(frame);
      if (frame.interlacing != 'p' && frame.interlacing != interlacing_) ++mislabelled_frames_;
      write_for_its_time(frame);
    }
    sequence_ = frame.sequence;
    ++frames_;
  }

  void finish() {
    if (stream_) stream_->commit();
    stream_.reset();
    if (const std::int64_t count = std::exchange(mislabelled_frames_, 0); count != 0) {
      notes_.push_back(fmt::format("the field order changes: it is not the header's in {} of the frames", count));
    }
  }

 private:
  [[nodiscard]] std::filesystem::path numbered(std::int64_t number) const {
    return name_.parent_path() / fmt::format("{}-{:04}{}", name_.stem().string(), number, name_.extension().string());
  }

  // Once for each period of the file's rate that begins while a player shows it.
  void write_for_its_time(const mpeg2::Frame& frame) {
    const std::string bytes = y4m_frame(frame);
    stream_->write(bytes);
    for (unwritten_fields_ += frame.shown_fields - 2; unwritten_fields_ > 0; unwritten_fields_ -= 2) {
      stream_->write(bytes);
      ++repeats_;
    }
  }

  // The video goes on in another file when its format changes.
  void start_part(const mpeg2::Frame& first) {
    finish();
    std::filesystem::path part = name_;
    if (frames_ != 0) {
      const auto format = format_of(first.sequence);
      const auto& [name, value] = *std::mismatch(format.begin(), format.end(), format_of(sequence_).begin()).first;
      const std::string change = fmt::format("the {} changes to {} at frame {}", name, value, frames_ + 1);
      if (name_.extension() != ".y4m" || !is_regular_file(name_)) {
        throw std::runtime_error(change + ": write NAME.y4m or NAME.png to get the rest");
      }
      part = numbered(frames_ + 1);
      guard_({part, ".y4m"});
      notes_.push_back(change + ", so the video goes on in " + part.string());
    }
    stream_.emplace(part);
    stream_->write(y4m_header(first));
    interlacing_ = first.interlacing;
    unwritten_fields_ = 0;
  }

  std::filesystem::path name_;
  Guard guard_;
  std::optional<OutputStream> stream_;
  mpeg2::Sequence sequence_;
  char interlacing_ = 'p';  // the header's
  int unwritten_fields_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t repeats_ = 0;
  std::int64_t mislabelled_frames_ = 0;
  std::vector<std::string> notes_;
};

class Mpeg2Command {
 public:
  explicit Mpeg2Command(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() {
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
                   {"repeated_frames", writer.repeats()}};
    for (const auto& count : counts_of(losses)) stats.facts.emplace_back(count);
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
    Session session = engine_.configured(progress).open("mpeg2");
    session.options.progress = show_progress;
    const bool rgb = writer.takes_rgb();
    mpeg2::FrameReader frames([&] { return unpacker.read(); },
                              session.is_golden() ? mpeg2::golden_decoder(rgb) : mpeg2::device_decoder(session, rgb));
    while (std::optional<mpeg2::Frame> frame = frames.next()) {
      unpacker.override_shape(frame->sequence);
      writer.write(*frame);
      if (session.is_golden()) show_progress(0);
    }
    stats.run = session.spent;
    return frames.losses();
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  std::size_t video_ = 1;
  Engine engine_;
};

const Registration<Mpeg2Command> kMpeg2("mpeg2", "Decode MPEG-2 and MPEG-1 video");

}  // namespace
}  // namespace twistor::cli
