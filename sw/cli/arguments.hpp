// A thin front to CLI11, which is slow to compile and so appears only in arguments.cpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "engine/numbers.hpp"
#include "image/read_options.hpp"
#include "isa/names.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace twistor::cli {

// A declared option. It is valid until the subcommand has run.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option needs(Option other);
  Option excludes(Option other);

  [[nodiscard]] bool given() const;
  [[nodiscard]] std::string name() const;

 private:
  CLI::Option* option_;
};

// What an option is called, as in {"-o,--output", "FILE", "Where the result goes"}. Without a dash it is positional.
struct Label {
  std::string names;
  std::string value;
  std::string help;
};

// Binds options to variables, whose values beforehand are the defaults.
class Arguments {
 public:
  // Sees a value as it was typed, and refuses it by throwing std::invalid_argument.
  using Reader = std::function<void(const std::string&)>;

  explicit Arguments(CLI::App& app, std::string heading = "Options") : app_(&app), heading_(std::move(heading)) {}

  // For options that the help lists under a heading of their own.
  [[nodiscard]] Arguments group(std::string heading) const { return Arguments(*app_, std::move(heading)); }

  Option once(const Label& label, Reader read, const std::string& shown_default = "");
  Option repeated(const Label& label, Reader read);

  Option flag(const std::string& names, bool& value, const std::string& help);
  Option text(const Label& label, std::string& value);
  Option path(const Label& label, std::filesystem::path& value);
  Option paths(const Label& label, std::vector<std::filesystem::path>& values);
  Option real(const Label& label, double& value, double least, double most);

  // The label's value lists the choices, as "key|colmap".
  Option choice(const Label& label, std::string& value);

  // --levels, for reading images. It also has the reader's notes go to standard error.
  Option levels(ReadOptions& options) const;  // NOLINT(*-nodiscard)

  template <std::integral Integer>
  Option integer(const Label& label, Integer& value, std::int64_t least, std::int64_t most) {
    const auto read = [&value, least, most](const std::string& text) {
      value = static_cast<Integer>(parse_integer(text, least, most));
    };
    return once(label, read, value == 0 ? "" : std::to_string(value));
  }

  // Each option of a program's signature, from the struct of its layout header. `first_octave` is --first-octave.
  template <typename Options, typename Spelling = std::identity>
  std::vector<Option> options(Options& values, Spelling spelt = {}) {
    std::vector<Option> declared;
    Options::each(values, [&]<typename Value>(const auto& option, Value& value) {
      std::string name = "--" + spelt(std::string(option.name));
      std::ranges::replace(name, '_', '-');
      if constexpr (std::is_same_v<Value, bool>) {
        declared.push_back(flag(name, value, option.help));
      } else if constexpr (std::is_integral_v<Value>) {
        declared.push_back(integer({name, "N", option.help}, value, static_cast<std::int64_t>(option.least),
                                   static_cast<std::int64_t>(option.most)));
      } else {
        declared.push_back(real({name, "X", option.help}, value, option.least, option.most));
      }
    });
    return declared;
  }

 private:
  CLI::App* app_;
  std::string heading_;
};

}  // namespace twistor::cli
