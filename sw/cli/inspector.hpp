// What `twistor run` can print from inside the instruction-set model: a trace, registers, and a profile.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/program_file.hpp"

namespace twistor {
class IssDevice;
}  // namespace twistor

namespace twistor::cli {

class Inspector {
 public:
  // Declares the options.
  explicit Inspector(Arguments arguments);

  [[nodiscard]] const std::vector<Option>& options() const { return options_; }
  [[nodiscard]] bool wanted() const { return trace_ || profile_ || !views_.empty(); }

  // Prints as the device runs. The program must outlast the run.
  void watch(IssDevice& device, const LoadedProgram& loaded);

  // Prints what is due at the end of a run, be it a fault.
  void conclude(const IssDevice& device, const Program& program) const;

 private:
  struct View {
    std::string name;  // of the register
    bool is_unsigned = false;
    std::string label;  // empty for the end of the run
    std::uint32_t address = 0;
  };

  static View parse_view(const std::string& text);
  static void print_grid(const View& view, const IssDevice& device, int side);
  void print_trace_line(const IssDevice& device, const LoadedProgram& loaded, std::uint32_t pc);
  std::string source_text(const LoadedProgram& loaded, std::uint32_t pc);

  bool trace_ = false;
  bool profile_ = false;
  std::vector<View> views_;
  std::vector<Option> options_;
  std::map<std::string, std::vector<std::string>> source_lines_;  // by file
};

}  // namespace twistor::cli
