// Finds, reads and parses source files, each once for all passes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "assembler/assembler.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// Mistakes of syntax and missing files are thrown as fatal SourceErrors.
class Loader {
 public:
  explicit Loader(const AssemblerOptions& options) : options_(options) {}

  // Throws std::runtime_error if the file cannot be read.
  const Block& load_file(const std::filesystem::path& path);

  // The same block for every path that leads to the same file.
  const Block& load_include(const Statement& include);

  [[nodiscard]] std::vector<std::filesystem::path> files() const;

 private:
  struct Unit {
    std::unique_ptr<SourceFile> source;
    std::filesystem::path path;  // empty unless it is a file
    Block block = {};
  };

  const Block& add(std::string name, std::string text, const std::filesystem::path& path);
  [[nodiscard]] std::filesystem::path find(const Statement& include) const;

  const AssemblerOptions& options_;
  std::vector<std::unique_ptr<Unit>> units_;
  std::map<std::filesystem::path, const Block*> by_identity_;
  std::map<std::string_view, const Block*> by_given_name_;
  std::map<const Statement*, const Block*> by_include_;
  std::size_t bytes_ = 0;
};

}  // namespace twistor::assembly
