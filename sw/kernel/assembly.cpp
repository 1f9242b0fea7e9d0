// Writes a kernel's plan as a program: its signature, `main`, and a procedure for each sweep and scan.
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernel/plan.hpp"
#include "kernel/sweep_writer.hpp"

namespace twistor::kernel {
namespace {

constexpr std::ptrdiff_t kEntriesPerLine = 16;

class ProgramWriter : Text {
 public:
  ProgramWriter(const Kernel& kernel, const Geometry& geometry, bool keeps_loops)
      : kernel_(kernel), plan_(kernel, geometry, keeps_loops) {
    line("# The kernel `{}`, for {}x{} PEs.\n", on_one_line(kernel.name), geometry.side, geometry.side);
    line(".assert SIDE >= {}, \"a strip would be too narrow\"", geometry.side);
  }

  std::string write() {
    declare_signature();
    line("");
    for (const auto* part : {"borders", "boxes", "folds"}) line(".include \"lib/stencil_{}.s\"", part);
    line("\n.procedure main");
    for (const Action& action : plan_.actions) std::visit([this](const auto& each) { add(each); }, action);
    line(".endprocedure{}", procedures_.text);
    declare_data();
    return std::move(text);
  }

 private:
  [[nodiscard]] std::string axes_text(const Axes& axes) const {
    if (!kernel_.serves_any_size) return fmt::format("{}", fmt::join(axes, ", "));
    return "image_height, image_width" + (axes.size() > 2 ? fmt::format(", {}", axes[2]) : "");
  }

  void declare_signature() {
    line("\n.signature");
    for (std::size_t number = 0; number < kernel_.results.size(); ++number) {
      if (kernel_.results[number].axes.empty()) line("    out i64 {}", Kernel::result_name(number));
    }
    if (kernel_.serves_any_size) line("    u32 image_width, 1, 0x7fffffff\n    u32 image_height, 1, 0x7fffffff");
    for (std::size_t number = 0; const auto& [type, axes, range, help] : kernel_.inputs) {
      const std::string name = kernel_.input_name(number++);
      line("    {:<56}# {}",
           axes.empty() ? fmt::format("{}32 {}, {}, {}", range.low < 0 ? 'i' : 'u', name, range.low, range.high)
                        : fmt::format("in {} {}[{}]", type.name, name, axes_text(axes)),
           on_one_line(help));
    }
    for (std::size_t number = 0; const Result& result : kernel_.results) {
      const std::string name = Kernel::result_name(number++);
      if (!result.axes.empty()) line("    out {} {}[{}]", result.type().name, name, axes_text(result.axes));
    }
    for (const auto& [name, scratch] : plan_.scratch) {
      if (scratch.shape.is_scalar()) continue;
      line("    work u8 {}[{}]", name, axes_text({scratch.shape.height, scratch.shape.width, scratch.bytes}));
    }
    line(".endsignature");
  }

  void declare_data() {
    line("\n.data\n.align 4");
    for (const auto& [name, scratch] : plan_.scratch) {
      if (scratch.shape.is_scalar()) line("{}: .space 8", name);
    }
    if (most_bins_ > 0) line(".scratch counts, 4 * {}", most_bins_);
    for (const auto& [entries, label] : tables_) {
      line("{}:", label);
      for (auto entry = entries.begin(); entry != entries.end();) {
        const auto first = std::exchange(entry, entry + std::min(kEntriesPerLine, entries.end() - entry));
        line("    .half {}", fmt::join(first, entry, ", "));
      }
    }
  }

  void in_main(const std::string& statement) { line("{:{}}{}", "", 4 * depth_, statement); }

  void add_procedure(std::string_view kind, const std::string& body) {
    in_main(fmt::format("call {}{}", kind, ++procedure_count_));
    procedures_.line("\n\n.procedure {}{}\n{}.endprocedure", kind, procedure_count_, body);
    procedures_.text.pop_back();
  }

  void add(const Schedule& schedule) {
    int bins = 0;
    for (const Sink& sink : schedule.sweep.sinks) bins += sink.kind == Sink::kCount ? schedule.sweep.bins(sink) : 0;
    most_bins_ = std::max(most_bins_, bins);
    add_procedure("sweep", fmt::format("    # An estimated {:.0f} cycles{}.\n{}", schedule.cycles,
                                       kernel_.serves_any_size ? " at 640x480" : "",
                                       sweep_body(schedule, kernel_.serves_any_size, tables_)));
  }

  void add(const Scan& scan) {
    const Node& source = *scan.node->arguments.front();
    add_procedure("scan",
                  fmt::format("    scan_lines {}, {}, {:d}, {}, {}, {}, {}, {}, {:d}, {:d}  # {}\n", scan.source.name,
                              scan.source.bytes, source.range.low < 0, scan.target.name, scan.target.bytes,
                              source.shape.height, source.shape.width, scan.node->number, scan.node->fold == Fold::kSum,
                              scan.node->shape == source.shape, short_line(*scan.node)));
  }

  void add(const LoopStart& start) {
    if (start.rounds > 0) in_main(fmt::format("sw 0, {}", start.counter));
    in_main(start.rounds > 0 ? fmt::format("while lw({}) < {}", start.counter, start.rounds) : "while 1");
    ++depth_;
  }

  void add(const LoopTest& test) {
    in_main(fmt::format("if lhu({}) == 0", test.goes_on.name));
    in_main("    exit");
    in_main("end");
  }

  void add(const LoopEnd& end) {
    for (const auto& [now, next] : end.states) {
      in_main(fmt::format("swap_words {}, {}, {}", now.name, next.name,
                          plan_.scratch.at(now.name).shape.is_scalar() ? 2 : 1));
    }
    if (!end.counter.empty()) in_main(fmt::format("sw lw({0}) + 1, {0}", end.counter));
    --depth_;
    in_main("end");
  }

  const Kernel& kernel_;
  Plan plan_;
  Text procedures_;
  TableLabels tables_;
  int procedure_count_ = 0;
  int depth_ = 1;
  int most_bins_ = 0;
};

}  // namespace

std::string assembly_of(const Kernel& kernel, const Geometry& geometry) {
  try {
    return ProgramWriter(kernel, geometry, true).write();
  } catch (const KernelError&) {  // a loop may be too large for a chunk
    return ProgramWriter(kernel, geometry, false).write();
  }
}

}  // namespace twistor::kernel
