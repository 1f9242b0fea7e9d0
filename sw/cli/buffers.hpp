// The named buffers and data words through which `twistor run` talks to a program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "device/processor.hpp"
#include "files/output.hpp"

namespace twistor::cli {

class Buffers {
 public:
  // Declares the options.
  explicit Buffers(Arguments arguments);

  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  [[nodiscard]] std::vector<std::filesystem::path> outputs() const;
  [[nodiscard]] bool prints_words() const { return !printed_.empty(); }

  // Reads the files and places the buffers. Throws UsageError for a name that the program lacks.
  void prepare(const Program& program);

  // Fills the window, and tells the loaded program where its buffers are.
  void send(const Program& program, Processor& processor) const;

  // The buffers to save, and the words to print.
  [[nodiscard]] std::vector<OutputFile> receive(Processor& processor) const;

 private:
  struct NamedFile {
    std::string name;
    std::filesystem::path path;
    bool is_image = false;
  };
  struct Buffer {
    std::string name;
    std::uint32_t bytes = 0;
    int width = 0;  // 0 for raw data
    int height = 0;
    std::vector<std::uint8_t> content = {};  // empty for zeros
    std::uint32_t address = 0;
  };
  struct Words {
    std::string label;
    std::vector<std::uint32_t> values;
  };

  static Arguments::Reader file_reader(std::vector<NamedFile>& files, bool is_image);
  static Buffer sized_buffer(const std::string& text);
  static Buffer filled_buffer(const NamedFile& file);
  [[nodiscard]] const Buffer* find(const std::string& name) const;
  void add(Buffer buffer);
  void add_output(const NamedFile& file);
  void place();
  [[nodiscard]] std::string printed_words(Processor& processor) const;

  std::vector<NamedFile> inputs_;
  std::vector<NamedFile> outputs_;
  std::vector<Buffer> blanks_;
  std::vector<Buffer> buffers_;
  std::vector<Words> settings_;
  std::vector<Words> printed_;
  std::uint32_t window_bytes_ = 0;
};

}  // namespace twistor::cli
