#include <fmt/format.h>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::cli {
namespace {

class Mpeg2Command : public Subcommand {
 public:
  explicit Mpeg2Command(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() override {
    const bool as_pictures = output_.extension() == ".png";
    if (!as_pictures && output_.has_extension() && output_.extension() != ".y4m") {
      throw UsageError(fmt::format("{} is not a .y4m or .png file", output_.string()));
    }
    const mpeg2::Job job{read_file(input_), as_pictures};
    const mpeg2::Summary summary = naming_input(input_, [&] { return mpeg2::survey(job); });
    const std::vector<std::filesystem::path> names = as_pictures ? numbered(summary.pictures) : std::vector{output_};
    engine_.check(names, {input_});

    Stats stats;
    const mpeg2::Frames frames = engine_.compute_job("mpeg2", stats, job, mpeg2::golden_frames, mpeg2::device_frames);
    stats.facts = {
        {"width", summary.sequence.width}, {"height", summary.sequence.height}, {"frames", std::ssize(frames)}};
    std::vector<OutputFile> files;
    for (std::size_t n = 0; n < names.size(); ++n) {
      files.push_back({names[n], as_pictures ? encode_png(mpeg2::to_canvas(summary.sequence, frames[n]))
                                             : encode_y4m(summary, frames)});
    }
    engine_.finish(std::move(files), stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.path({"STREAM", "", "An MPEG-2 video elementary stream; - is standard input"}, input_).required();
    arguments.path({"-o,--output", "FILE", "Write NAME.y4m; or for NAME.png, NAME-0001.png and so on"}, output_)
        .required();
    return arguments;
  }

  [[nodiscard]] std::vector<std::filesystem::path> numbered(std::size_t count) const {
    std::vector<std::filesystem::path> names(count, output_);
    for (std::size_t n = 0; n < count; ++n)
      names[n].replace_filename(fmt::format("{}-{:04}.png", output_.stem().string(), n + 1));
    return names;
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  Engine engine_;
};

const Registration<Mpeg2Command> kMpeg2("mpeg2", "Decode MPEG-2 video");

}  // namespace
}  // namespace twistor::cli
