// The options that turn files into the buffers of `twistor run`, and back.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/outputs.hpp"
#include "engine/call.hpp"
#include "files/output.hpp"

namespace twistor::cli {

class Buffers {
 public:
  // Declares the options.
  explicit Buffers(Arguments arguments);

  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  [[nodiscard]] std::vector<Output> outputs() const;
  [[nodiscard]] bool prints_words() const { return !request_.readings.empty(); }

  // Reads the files. Call it once.
  engine::Call call(const Program& program);

  // The buffers to save, and the words to print.
  [[nodiscard]] std::vector<OutputFile> files(const engine::Call& call, const engine::Answer& answer) const;

 private:
  struct NamedFile {
    std::string name;
    std::filesystem::path path;
    bool is_raw = false;

    [[nodiscard]] bool is_image() const { return !is_raw && path.extension() != ".npy"; }
  };

  static Arguments::Reader file_reader(std::vector<NamedFile>& files, bool is_raw);
  void add(const std::string& name, const Form& form, std::vector<std::uint8_t> bytes);
  void add_input(const NamedFile& file);
  void add_blank(const std::string& name, Form form);

  std::vector<NamedFile> inputs_;
  std::vector<NamedFile> outputs_;
  std::vector<std::pair<std::string, Form>> blanks_;
  engine::Request request_;
  ReadOptions reading_{.as_shown = true};
};

}  // namespace twistor::cli
