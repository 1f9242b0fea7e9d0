#include <fmt/format.h>

#include <algorithm>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"
#include "programs/dic/report.hpp"

namespace twistor::cli {
namespace {

class DicCommand {
 public:
  explicit DicCommand(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() {
    if (job_.subset % 2 == 0) throw UsageError("--subset: the side must be odd");
    read_images();
    std::vector<Output> outputs{{output_, ".csv .txt"}};
    if (job_.targets.size() > 1) outputs.push_back({drawing_, ".png"});  // the reference, if the name was forgotten
    for (std::size_t n = 0; n < job_.targets.size(); ++n) outputs.push_back({drawing_of(n), ".png"});
    std::vector<std::filesystem::path> inputs = files_;
    if (!mask_.empty()) inputs.push_back(mask_);
    engine_.check_files(outputs, inputs);
    dic::check(job_);

    Stats stats;
    const std::vector<dic::Field> fields =
        engine_.in_session("dic", "dic", stats, [&](Session& session) { return measure(session, job_); });
    stats.facts = facts_of(fields);
    std::vector<OutputFile> files{{output_, dic::table(fields)}};
    if (!drawing_.empty()) {
      const dic::FieldPainter painter(job_, fields, quantity_);
      for (std::size_t n = 0; n < fields.size(); ++n)
        files.push_back({drawing_of(n), encode_png(painter.paint(fields[n]))});
    }
    engine_.finish(std::move(files), stats_json(engine_.described(std::move(stats))));
    tell_failures(fields);
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"IMAGE", "", "The reference, then one target or a series"}, files_).required();
    arguments.path({"-o,--output", "FILE", "Write the CSV here, not to standard output"}, output_);
    const Option draw = arguments.path({"--draw", "FILE", "Draw a field as a PNG; a series' are numbered"}, drawing_);
    arguments.choice({"--field", std::string(dic::kQuantities), "What to draw"}, quantity_).needs(draw);
    arguments.path({"--mask", "IMAGE", "Measure only where this is not black"}, mask_);
    arguments.integer({"--step", "N", "Points lie at multiples of this"}, job_.step, 1, kMaxFileImageSide);
    arguments.integer({"--subset", "N", "A subset's side, odd"}, job_.subset, dic::kMinSubset, dic::kMaxSubset);
    arguments.integer({"--range", "N", "Pixels that the first search goes each way"}, job_.range, 0, dic::kMaxRange);
    arguments.integer({"--max-shift", "N", "No point has moved further, which settles a pattern that repeats"},
                      job_.max_shift, 1, kMaxFileImageSide);
    arguments.integer({"--strain-radius", "N", "Pixels around a point that give its strain; by default two steps"},
                      job_.strain_radius, 1, kMaxFileImageSide);
    arguments.levels(reading_);
    return arguments;
  }

  void read_images() {
    job_.targets = read_measurement(files_, reading_);
    if (job_.targets.size() < 2) throw UsageError("name a reference and at least one target");
    job_.reference = std::move(job_.targets.front());
    job_.targets.erase(job_.targets.begin());
    for (std::size_t n = 0; n < job_.targets.size(); ++n) check_size(job_.targets[n], name_of(n));
    if (mask_.empty()) return;
    job_.mask = read_mask(mask_, reading_);
    check_size(job_.mask, input_name(mask_));
  }

  void check_size(const auto& image, const std::string& name) const {
    if (image.width == job_.reference.width && image.height == job_.reference.height) return;
    throw std::runtime_error(fmt::format("{}: the image is {}x{}, but the reference is {}x{}", name, image.width,
                                         image.height, job_.reference.width, job_.reference.height));
  }

  [[nodiscard]] std::string name_of(std::size_t target) const {
    const bool has_own_file = files_.size() == job_.targets.size() + 1;
    return has_own_file ? input_name(files_[target + 1]) : fmt::format("target {}", target + 1);
  }

  [[nodiscard]] std::filesystem::path drawing_of(std::size_t target) const {
    if (drawing_.empty() || job_.targets.size() == 1) return drawing_;
    if (drawing_ == kStandardStream) throw UsageError("--draw: a series needs a file's name, to number its pictures");
    const std::size_t digits = std::to_string(job_.targets.size()).size();
    return drawing_.parent_path() /
           fmt::format("{}-{:0{}}{}", drawing_.stem().string(), target + 1, digits, drawing_.extension().string());
  }

  static decltype(Stats::facts) facts_of(const std::vector<dic::Field>& fields) {
    std::int64_t subsets = 0;
    std::int64_t converged = 0;
    std::int64_t iterations = 0;
    for (const dic::Field& field : fields) {
      subsets += std::ssize(field.points);
      converged += std::ranges::count_if(field.points, &dic::FieldPoint::converged);
      iterations += field.iterations;
    }
    return {{"subsets", subsets}, {"converged", converged}, {"iterations", iterations}};
  }

  // The table has been written by now, so that one spoilt target does not cost a series.
  void tell_failures(const std::vector<dic::Field>& fields) const {
    std::string fatal;
    for (std::size_t n = 0; n < fields.size(); ++n) {
      const std::string causes = dic::failures(fields[n]);
      if (causes.empty()) continue;
      const auto ambiguous = std::ranges::count(fields[n].points, dic::Verdict::Ambiguous, &dic::FieldPoint::verdict);
      const std::string_view hint = ambiguous != 0 && job_.max_shift == 0 ? " (--max-shift may settle that)" : "";
      const std::string message = fmt::format("{}: {}{}", name_of(n), causes, hint);
      if (fatal.empty() && std::ranges::none_of(fields[n].points, &dic::FieldPoint::converged)) {
        fatal = message;
      } else {
        say("twistor: " + message);
      }
    }
    if (!fatal.empty()) throw std::runtime_error(fatal);
  }

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_ = kStandardStream;
  std::filesystem::path drawing_;
  std::filesystem::path mask_;
  std::string quantity_ = "displacement";
  dic::Job job_;
  ReadOptions reading_{.as_shown = true};
  Engine engine_;
};

const Registration<DicCommand> kDic("dic", "Measure displacement and strain by digital image correlation");

}  // namespace
}  // namespace twistor::cli
