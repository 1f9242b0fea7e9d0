#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/subcommand.hpp"
#include "files/output.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

constexpr std::size_t kHelpColumn = 34;

CLI::Option* add_option(CLI::App& app, const Label& label, Arguments::Reader read) {
  const std::string name = label.names.substr(label.names.rfind(',') + 1);
  const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
    for (const std::string& value : values) {
      try {
        if (value.empty()) throw std::invalid_argument("the value is empty");
        read(value);
      } catch (const std::invalid_argument& error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
      }
    }
    return true;
  };
  return app.add_option(label.names, CLI::callback_t(read_all), label.help)->type_name(label.value);
}

// CLI11 takes the words last first, and has no long options with one dash, which Lowe's `match` uses.
std::vector<std::string> reversed_words(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  for (std::string& word : words) {
    if (word == "-im1" || word == "-im2" || word == "-k1" || word == "-k2") word.insert(0, 1, '-');
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

Option Option::required() { return Option(option_->required()); }
Option Option::needs(Option other) { return Option(option_->needs(other.option_)); }
Option Option::excludes(Option other) { return Option(option_->excludes(other.option_)); }
bool Option::given() const { return option_->count() != 0; }
std::string Option::name() const { return option_->get_name(); }

Option Arguments::once(const Label& label, Reader read, const std::string& shown_default) {
  Label shown = label;
  if (!shown_default.empty()) shown.help += fmt::format(" (default: {})", shown_default);
  return Option(add_option(*app_, shown, std::move(read))->group(heading_));
}

Option Arguments::repeated(const Label& label, Reader read) {
  CLI::Option* option = add_option(*app_, label, std::move(read))->group(heading_)->take_all();
  // An option takes one value each time, and so never swallows a positional argument.
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  return Option(option);
}

Option Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  const auto raise = [&value] { value = true; };
  return Option(app_->add_flag_callback(names, raise, help)->group(heading_));
}

Option Arguments::text(const Label& label, std::string& value) {
  const auto read = [&value](const std::string& text) { value = text; };
  return once(label, read, value);
}

Option Arguments::path(const Label& label, std::filesystem::path& value) {
  return once(label, [&value](const std::string& text) { value = text; });
}

Option Arguments::paths(const Label& label, std::vector<std::filesystem::path>& values) {
  return repeated(label, [&values](const std::string& text) { values.emplace_back(text); });
}

Option Arguments::real(const Label& label, double& value, double least, double most) {
  const auto read = [&value, least, most](const std::string& text) { value = parse_real(text, least, most); };
  return once(label, read, fmt::format("{:.4g}", value));
}

Option Arguments::choice(const Label& label, std::string& value) {
  const auto read = [&value, choices = label.value](const std::string& text) {
    if (std::ranges::count(split(choices, '|'), text) == 0) {
      throw std::invalid_argument(fmt::format("\"{}\" is not one of {}", text, choices));
    }
    value = text;
  };
  return once(label, read, value);
}

Option Arguments::levels(ReadOptions& options) const {
  options.note = [](const std::string& line) { say("twistor: " + line); };
  const auto read_levels = [&options](const std::string& text) {
    constexpr double kLargest = 1e30;
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.size() != 2) throw std::invalid_argument("give two numbers, as in 0,4095");
    const Levels levels{parse_real(parts[0], -kLargest, kLargest), parse_real(parts[1], -kLargest, kLargest)};
    if (levels.black >= levels.white) throw std::invalid_argument("LOW must be below HIGH");
    options.levels = levels;
  };
  return group("Images").once(
      {"--levels", "LOW,HIGH", "The samples that are black and white, in the file's own numbers"}, read_levels);
}

void dispatch(int argc, const char* const* argv) {
  CLI::App app("Twistor, a SIMD array processor for computer vision", "twistor");
  app.set_version_flag("--version", version_text());
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(kHelpColumn);

  std::vector<SubcommandEntry> entries = subcommands();
  std::ranges::sort(entries, {}, &SubcommandEntry::name);
  std::vector<std::pair<CLI::App*, std::function<void()>>> commands;
  for (const SubcommandEntry& entry : entries) {
    CLI::App* parser = app.add_subcommand(std::string(entry.name), std::string(entry.summary));
    commands.emplace_back(parser, entry.declare(Arguments(*parser)));
  }

  try {
    app.parse(reversed_words(argc, argv));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return write_file("-", text.str());
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const auto& [parser, run] : commands) {
    if (!parser->parsed()) continue;
    picture_maker() = "twistor " + parser->get_name();
    return run();
  }
  throw UsageError("name a subcommand\n\n" + app.help());
}

}  // namespace twistor::cli
