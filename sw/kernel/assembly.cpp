// Writes a kernel as procedures, around the walk of lib/stencil.s.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "kernel/kernel.hpp"
#include "kernel/selector.hpp"
#include "kernel/tiling.hpp"

namespace twistor::kernel {
namespace {

constexpr std::size_t kEntriesPerLine = 16;

// Overlapping a longer loop gains little, and takes many words.
constexpr int kLongestOverlapped = 200;

std::string_view type_name(Type type) {
  constexpr auto kNames = name_list("uint8", "uint16", "int16", "int32", "uint32");
  return kNames.at(static_cast<std::size_t>(type));
}

// It goes into a comment.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, '?');
  return text.substr(0, 200);
}

class AssemblyWriter {
 public:
  AssemblyWriter(const Kernel& kernel, const Geometry& geometry) : kernel_(kernel), pipeline_(kernel) {
    if (kernel.results.empty()) throw KernelError("the kernel has no result");
    for (const Result& result : kernel.results) types_.push_back(type_of(result.value));
    if (std::ssize(pipeline_.tables) > geometry.table_words) {
      throw KernelError(fmt::format("the kernel's tables need {} words, and the core's hold {}",
                                    pipeline_.tables.size(), geometry.table_words));
    }
    int instructions = 0;
    for (int pass = 0; pass < pipeline_.passes.count(); ++pass) {
      codes_.push_back(select_instructions(pipeline_, pass));
      spilled_words_ = std::max(spilled_words_, codes_.back().spill());
      instructions += codes_.back().size();
    }
    if (instructions > geometry.control_words) {
      throw KernelError(fmt::format("the kernel has {} instructions for a pixel, and control memory holds {}",
                                    instructions, geometry.control_words));
    }
    tiling_ = choose_tiling(pipeline_, instructions, spilled_words_, geometry);
    line("# The kernel `{}`, for {}x{} PEs.\n", on_one_line(kernel.name), geometry.side, geometry.side);
    line(".assert SIDE >= {}, \"a strip would be too narrow\"", geometry.side);
  }

  std::string write() {
    declare_interface();
    declare_memory();
    write_prepare();
    write_load();
    write_compute();
    for (int pass = 0; pass < pipeline_.passes.count(); ++pass) write_pass(pass);
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  [[nodiscard]] bool is_input(int step) const { return pipeline_.steps[step].is(Operation::kInput); }
  [[nodiscard]] std::string_view kind(int step) const { return is_input(step) ? "INPUT" : "STAGE"; }

  // Calls `visit(step, plane, name, constant)` for each digit of each plane that a pass makes, or of the inputs for -1.
  template <typename Visit>
  void for_planes(std::optional<int> pass, Visit visit) const {
    for (const auto& [step, plane] : pipeline_.planes) {
      for (int digit = 0; digit < pipeline_.steps[step].range().words() &&
                          pass.value_or(pipeline_.steps[step].pass) == pipeline_.steps[step].pass;
           ++digit) {
        visit(step, plane, digit_name(pipeline_, step, digit),
              tiling_.planes.at(step).at(static_cast<std::size_t>(digit)));
      }
    }
  }

  void declare_interface() {
    line("\n.parameters");
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      if (kernel_.results[number].is_summed)
        line("    i64 {:<20}# the sum over the image", parameter_name("result", number));
    }
    line("    u32 image_width\n    u32 image_height");
    for (std::size_t number = 0; number < kernel_.inputs.size(); ++number) {
      line("    u32 {:<20}# the address of {} pixels", parameter_name("image", number),
           type_name(kernel_.inputs[number]));
    }
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      if (!kernel_.results[number].is_summed)
        line("    u32 {:<20}# the address for {} pixels", parameter_name("result", number), type_name(types_[number]));
    }
    line(".endparameters\n\n.include \"lib/stencil.s\"\n");
  }

  void declare_memory() {
    line("BLOCK = {}\nROWS = {}\nSIDE_WORDS = {}", tiling_.block, tiling_.rows, tiling_.side_words);
    line("STORES = {}\nLAG = {}", std::ranges::count(kernel_.results, false, &Result::is_summed),
         pipeline_.passes.back().lag);
    line("REACH_LEFT = {}\nREACH_RIGHT = {}", tiling_.reach_left, tiling_.reach_right);
    line("INPUT_PITCH = {}\nINPUT_HALO = {}", tiling_.inputs.pitch, tiling_.inputs.left_halo);
    line("STAGE_PITCH = {}\nSTAGE_HALO = {}\n", tiling_.stages.pitch, tiling_.stages.left_halo);
    line("# The first pixel of each chunk.");
    for_planes(std::nullopt, [&](int step, const Plane& plane, const std::string& name, int address) {
      const Node& node = *pipeline_.steps[step].node;
      line("{0:<64}# {1}, in {2}..{3}",
           fmt::format("{0}_chunk = {1} + {2} * {3}_PITCH + {3}_HALO", name, address, plane.history, kind(step)),
           on_one_line(is_input(step) ? node.name : node.line.substr(node.line.rfind('/') + 1)), node.range.low,
           node.range.high);
      line(".region {0}_plane, {0}_chunk", name);
    });
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      line("{0}_chunk = {1}\n.region {0}_plane, {0}_chunk", parameter_name("result", number), tiling_.results[number]);
    }
    if (spilled_words_ > 0) line(".region spills, {}\n.function spilled(word) = [spills + word]", tiling_.spilled);
  }

  void write_prepare() {
    if (!pipeline_.tables.empty()) line("\n.include \"lib/tables.s\"\n.data\n.align 2\nentries:");
    for (auto entry = pipeline_.tables.begin(); entry != pipeline_.tables.end();) {
      const auto first =
          std::exchange(entry, entry + std::min<std::ptrdiff_t>(kEntriesPerLine, pipeline_.tables.end() - entry));
      line("    .half {}", fmt::join(first, entry, ", "));
    }
    if (!pipeline_.tables.empty()) line(".text");
    line("\n.procedure prepare");
    if (!pipeline_.tables.empty()) line("    call fill_tables(entries, {})", pipeline_.tables.size());
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      if (kernel_.results[number].is_summed) line("    sw 0, {0}\n    sw 0, {0} + 4", parameter_name("result", number));
    }
    line(".endprocedure");
  }

  void write_load() {
    line("\n.procedure load(scalar y, to_side)");
    for_planes(-1, [&](int step, const Plane& /*plane*/, const std::string& name, int /*address*/) {
      const auto number = static_cast<std::size_t>(pipeline_.steps[step].node->number);
      line("    load_rows {}, {}, y, to_side + {}_chunk, INPUT_PITCH", parameter_name("image", number),
           bytes_of(kernel_.inputs.at(number)), name);
    });
    line(".endprocedure");
  }

  void complete_planes(int pass) {
    for_planes(pass, [&](int step, const Plane& plane, const std::string& name, int address) {
      const std::string_view side = is_input(step) ? "side + " : "";
      if (plane.left_halo + plane.right_halo > 0) {
        line("    exchange_columns {}{}_chunk, {}_PITCH, {}, {}", side, name, kind(step), plane.left_halo,
             plane.right_halo);
      }
      if (plane.is_read_across_rows) {
        line("    call repeat_rows({}{}, {}_PITCH, {}, y - {})", side, address, kind(step), plane.history,
             plane.lag + plane.history);
      }
    });
  }

  void write_compute() {
    line("\n.procedure compute(scalar y)");
    complete_planes(-1);
    for (int pass = 0; pass < pipeline_.passes.count(); ++pass) {
      line("    call pass{}", pass + 1);
      complete_planes(pass);
    }
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      const std::string name = parameter_name("result", number);
      const Range& range = kernel_.results[number].value.range();
      if (!kernel_.results[number].is_summed)
        line("    store_rows {0}, {1}, y - LAG, side + {0}_chunk", name, bytes_of(types_[number]));
      for (int word = 0; kernel_.results[number].is_summed && word < range.words(); ++word) {
        line("    call add_rows({0}, {1}, {2}, {3:d}, y - LAG, side + {0}_chunk)", name, word, range.words(),
             digit_range(range, word).low < 0);
      }
    }
    for_planes(std::nullopt, [&](int step, const Plane& plane, const std::string& /*name*/, int address) {
      if (plane.history == 0) return;
      line(is_input(step) ? fmt::runtime("    call carry_rows(SIDE_WORDS + {0} - side, side + ({0} + ROWS * "
                                         "INPUT_PITCH), {1} * INPUT_PITCH)")
                          : fmt::runtime("    call carry_rows({0}, {0} + ROWS * STAGE_PITCH, {1} * STAGE_PITCH)"),
           address, plane.history);
    });
    line(".endprocedure");
  }

  // Declares the functions that the pass's code uses. Returns the start and the step of each pointer that they need.
  std::map<std::string, std::pair<std::string, std::string>> declare_accesses(int pass) {
    const Pass& reader = pipeline_.passes[pass];
    std::set<int> touched(reader.planes.begin(), reader.planes.end());
    for (const auto& [step, uses] : reader.uses) {
      const bool is_offset = pipeline_.steps[step].is(Operation::kOffset);
      if (pipeline_.reads(pass, step)) touched.insert(step);
      if (is_offset) touched.insert(pipeline_.steps[step].arguments[0]);
    }
    std::map<std::string, std::pair<std::string, std::string>> pointers;
    for_planes(std::nullopt, [&](int step, const Plane& plane, const std::string& name, int /*address*/) {
      if (!touched.contains(step) || pipeline_.steps[step].pass > pass) return;
      const std::string pointer = is_input(step) ? "in_inputs" : "in_stages";
      pointers[pointer] = {is_input(step) ? "side + column" : "column", fmt::format("{}_PITCH", kind(step))};
      line("    .function {0}(dy, dx) = [{0}_plane + {1} + (dy - {2}) * {3}_PITCH + dx]", name, pointer,
           reader.lag - plane.lag, kind(step));
    });
    for (std::size_t number = 0; number < kernel_.results.size() && pass + 1 == pipeline_.passes.count(); ++number) {
      const bool is_wide = kernel_.results[number].value.range().words() > 1;
      const std::string pointer = is_wide ? "in_wide_results" : "in_results";
      pointers[pointer] = {is_wide ? "side + 2 * column" : "side + column", is_wide ? "2 * BLOCK" : "BLOCK"};
      line("    .function output{}(word) = [{}_plane + {} + word]", number, parameter_name("result", number), pointer);
    }
    return pointers;
  }

  void write_pass(int pass) {
    line("\n.procedure pass{}", pass + 1);
    const auto pointers = declare_accesses(pass);
    for (const auto& [pointer, walk] : pointers) line("    .scalar {}", pointer);
    line("    for column, 0, block");
    for (const auto& [pointer, walk] : pointers) line("        set {}, {}", pointer, walk.first);
    line("        repeat{} ROWS", codes_[pass].size() > kLongestOverlapped ? ".plain" : "");
    for (const std::string& instruction : codes_[pass].lines()) line("            {}", instruction);
    for (const auto& [pointer, walk] : pointers) line("            set {0}, {0} + {1}", pointer, walk.second);
    line("        end\n    end\n.endprocedure");
  }

  const Kernel& kernel_;
  Pipeline pipeline_;
  std::vector<Type> types_;
  Table<Code> codes_;
  int spilled_words_ = 0;
  Tiling tiling_;
  std::string text_;
};

}  // namespace

std::string assembly_of(const Kernel& kernel, const Geometry& geometry) {
  for (const Result& result : kernel.results) type_of(result.value);
  try {
    return AssemblyWriter(kernel, geometry).write();
  } catch (const KernelError& error) {
    throw KernelError(kernel.line + ": " + error.what());
  }
}

}  // namespace twistor::kernel
