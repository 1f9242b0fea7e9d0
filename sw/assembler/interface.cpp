// An interface as a C header: its constants and structs, and the functions that place and submit a job.
#include "assembler/interface.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "isa/names.hpp"
#include "isa/transformed.hpp"

namespace twistor::assembly {
namespace {

using Kind = Parameter::Kind;

constexpr int kDeepestConstants = 16;

std::string c_comment(std::string text) {
  for (std::size_t at = 0; (at = text.find("*/")) != std::string::npos;) text[at] = '.';
  return text.empty() ? text : fmt::format(" /* {} */", text);
}

std::string c_struct(const Layout& layout, std::string_view prefix) {
  std::string text = fmt::format("\nstruct {}_{} {{{}\n", prefix, layout.name, c_comment(layout.comment));
  for (const auto& [name, type, count, comment] : layout.fields) {
    text +=
        fmt::format("  {} {}{};{}\n", type->c_name, name, count ? fmt::format("[{}]", *count) : "", c_comment(comment));
  }
  return text + "};\n";
}

bool is_argument(const Parameter& each) { return each.address && each.kind != Kind::kResult; }
bool is_result(const Parameter& each) { return each.kind == Kind::kResult; }

std::string element(const Parameter& each) { return "job->" + each.name + (each.count == 1 ? "" : "[n]"); }

std::string for_each_element(const Parameter& each, const std::string& statement) {
  return fmt::format("  {}{}\n", each.count == 1 ? "" : fmt::format("for (int n = 0; n < {}; ++n) ", each.count),
                     statement);
}

// C has no floating point here, so it sees options in their stored form, and the host's own at their defaults.
class CWriter {
 public:
  CWriter(const Interface& interface, std::string_view prefix) : interface_(&interface), prefix_(prefix) {}

  std::string text() {
    const std::string arguments = struct_of(is_argument, "arguments");
    const std::string results = struct_of(is_result, "results");
    std::vector<std::string> defaults;
    for (const Parameter& each : interface_->signature) {
      if (const auto number = default_of(each); number.value_or(0) != 0) {
        defaults.push_back(for_each_element(each, fmt::format("{} = {};", element(each), whole(number.value_or(0)))));
      }
    }
    for (const Parameter& each : interface_->signature) {
      if (each.address || each.kind == Kind::kCheck || !each.least.empty()) compute(each);  // the rest as needed
    }
    return fmt::format(
               R"({structs}
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void {arguments}_defaults(struct {arguments}* job) {{
{defaults}}}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t {arguments}_place(struct {arguments}* job) {{
  uint64_t end = 0;
{steps}  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error {arguments}_submit(const struct twistor_core* core, const struct {arguments}* job) {{
{writes}}}
)",
               fmt::arg("structs", structs_), fmt::arg("arguments", arguments),
               fmt::arg("defaults", defaults.empty() ? "  (void)job;\n" : fmt::to_string(fmt::join(defaults, ""))),
               fmt::arg("steps", steps_),
               fmt::arg("writes", copies(is_argument, "write", "(const char*)job", arguments))) +
           (results.empty() ? ""
                            : fmt::format(R"(
static inline enum twistor_error {0}_read(const struct twistor_core* core, struct {0}* results) {{
{1}}}
)",
                                          results, copies(is_result, "read", "(char*)results", results)));
  }

 private:
  static std::string whole(double number) {
    if (number != std::floor(number)) throw std::runtime_error("C cannot work out a formula that has a fraction");
    return fmt::format("{:.0f}", number);
  }

  // A block's own struct serves if it has them all.
  std::string struct_of(bool (*is_member)(const Parameter&), std::string_view name) {
    Layout layout{std::string(name), "With those of linked programs."};
    for (const Parameter& each : interface_->signature) {
      if (!is_member(each)) continue;
      layout.fields.push_back({each.name, find_named(kNumberTypes, each.is_buffer() ? "u32" : each.type),
                               each.count == 1 ? std::nullopt : std::optional<int>(each.count), each.help});
    }
    if (layout.fields.empty() && name == "results") return "";
    const auto own = std::ranges::find_if(interface_->layouts, [&](const Layout& block) {
      return std::ranges::equal(block.fields, layout.fields, {}, &LayoutField::name, &LayoutField::name);
    });
    if (own == interface_->layouts.end()) structs_ += c_struct(layout, prefix_);
    return fmt::format("{}_{}", prefix_, own == interface_->layouts.end() ? layout.name : own->name);
  }

  // Neighbours whose elements have one size have no gap between them in C either, so they go in one call.
  std::string copies(bool (*is_member)(const Parameter&), std::string_view verb, std::string_view start,
                     std::string_view type) const {
    const auto unit = [](const Parameter& each) { return each.is_buffer() ? 4 : each.element_bytes; };
    std::vector<std::pair<const Parameter*, std::uint32_t>> runs;  // the first of each, and its bytes
    for (const Parameter& each : interface_->signature) {
      if (!is_member(each)) continue;
      const bool follows = !runs.empty() && unit(*runs.back().first) == unit(each) &&
                           runs.back().first->address.value_or(0) + runs.back().second == each.address;
      if (!follows) runs.emplace_back(&each, 0);
      runs.back().second += unit(each) * each.count;
    }
    const auto calls = transformed(runs, [&](const auto& run) {
      return fmt::format("twistor_{}_bytes(core, {}, {} + offsetof(struct {}, {}), {})", verb,
                         run.first->address.value_or(0), start, type, run.first->name, run.second);
    });
    if (calls.size() < 2) return fmt::format("  return {};\n", calls.empty() ? "TWISTOR_OK" : calls.front());
    return fmt::format("  enum twistor_error error = {};\n  return error;\n",
                       fmt::join(calls, ";\n  if (!error) error = "));
  }

  [[nodiscard]] const Parameter& named(std::string_view name) const {
    return *find_parameter(interface_->signature, name);
  }

  static bool is_the_hosts(const Parameter& each) { return !each.address || !each.stored.empty(); }

  // Not a number if it depends on a field.
  [[nodiscard]] double constant(const Formula& formula, int depth = 0) const {
    bool is_known = !formula.empty() && depth < kDeepestConstants;
    const auto value_of = [&](std::string_view name) {
      const double number = is_the_hosts(named(name)) ? constant(named(name).value, depth + 1) : NAN;
      is_known = is_known && !std::isnan(number);
      return number;
    };
    const double value = is_known ? evaluate(formula, value_of) : 0;
    return is_known ? value : NAN;
  }

  [[nodiscard]] std::optional<double> default_of(const Parameter& each) const {
    if (!each.address || !each.is_value()) return std::nullopt;
    const double number = std::round(constant(each.stored.empty() ? each.value : each.stored));
    return std::isnan(number) ? std::nullopt : std::optional(number);
  }

  // Works it out if all operands are numbers.
  static std::string operation(const FormulaOperator& known, std::span<std::string> operands) {
    std::vector<double> numbers;
    for (const std::string& each : operands) {
      if (const std::optional<double> number = number_in(each)) numbers.push_back(*number);
    }
    if (numbers.size() == operands.size()) return fmt::to_string(known.apply(numbers.data()));
    for (std::string& each : operands) {
      if (const std::optional<double> number = number_in(each)) each = whole(*number);
    }
    if (known.in_c.empty()) throw std::runtime_error("C cannot work out `/` of a parameter: write `//`");
    const auto operand = [&](std::size_t n) { return n < operands.size() ? operands[n] : ""; };
    return fmt::format(fmt::runtime(known.in_c), operand(0), operand(1), operand(2));
  }

  // Writes the steps for whatever the formula needs, and returns its expression.
  std::string expression(const Formula& formula) {
    if (const double number = constant(formula); !std::isnan(number)) return whole(number);
    const auto leaf = [&](std::string_view term) -> std::string {
      if (number_in(term)) return std::string(term);
      const Parameter& each = named(term);
      if (is_the_hosts(each) && !std::isnan(constant(each.value))) return fmt::to_string(constant(each.value));
      if (!each.stored.empty())
        throw std::runtime_error(each.name + " is converted, so C needs a number as its default");
      compute(each);
      return each.address ? "(int64_t)job->" + each.name : "its_" + each.name;
    };
    return fold(formula, leaf, operation);
  }

  void compute(const Parameter& each) {
    if (is_result(each) || !computed_.insert(&each).second) return;
    if (each.kind == Kind::kCheck) {
      const std::string holds = expression(each.value);
      steps_ += fmt::format("  if ({} == 0) return 0; /* {} */\n", holds, each.help);
    } else if (each.is_buffer()) {
      std::string bytes = std::to_string(each.element_bytes);
      for (const Formula& axis : each.shape) bytes += " * " + expression(axis);
      steps_ += fmt::format("  job->{} = twistor_take(&end, (uint64_t)({}));\n", each.name, bytes);
    } else if (each.address || std::isnan(constant(each.value))) {
      compute_value(each);
    }
  }

  // A field with a range is the caller's to choose, so its formula only takes the place of a 0.
  void compute_value(const Parameter& each) {
    const std::string held = each.address ? "(int64_t)" + element(each) : "its_" + each.name;
    if (!each.value.empty() && !default_of(each)) {
      const std::string value = expression(each.stored.empty() ? each.value : each.stored);
      steps_ += fmt::format("  const int64_t its_{0} = {1};\n", each.name, value);
      if (const NumberType* type = find_named(kNumberTypes, each.type)) {
        const std::string test = each.least.empty() ? "" : fmt::format("if ({} == 0) ", element(each));
        steps_ += fmt::format("  if ((int64_t)({1})its_{0} != its_{0}) return 0;\n", each.name, type->c_name);
        steps_ +=
            for_each_element(each, fmt::format("{}{} = ({})its_{};", test, element(each), type->c_name, each.name));
      }
    }
    if (each.least.empty()) return;
    const auto bound = [&](const Formula& limit) {
      Formula stored;
      for (const std::string_view term : terms_of(each.stored))
        stored += term == each.name ? limit : Formula(term) + ' ';
      return expression(each.stored.empty() ? limit : stored + "round() ");
    };
    const std::string least = bound(each.least);
    const std::string most = bound(each.most);
    // A conversion may turn the range round.
    const auto limits = each.stored.empty() ? "{0}, {1}" : "twistor_min({0}, {1}), twistor_max({0}, {1})";
    steps_ += for_each_element(each, fmt::format("if (!twistor_within({}, {})) return 0;", held,
                                                 fmt::format(fmt::runtime(limits), least, most)));
  }

  const Interface* interface_;
  std::string_view prefix_;
  std::string structs_;
  std::string steps_;
  std::set<const Parameter*> computed_;
};

// For C++, whose callers see options as users do.
std::string options_struct(const Signature& signature, std::string_view prefix) {
  std::string fields;
  std::string visits;
  for (const Parameter& each : signature) {
    const auto number = [&](const Formula& formula, double otherwise) {
      const std::vector<std::string_view> terms = terms_of(formula);
      return terms.size() == 1 ? number_in(terms[0]).value_or(otherwise) : otherwise;
    };
    if (each.kind != Kind::kOption || each.count != 1) continue;
    const NumberType* stored = find_named(kNumberTypes, each.type);
    const double least = number(each.least, stored == nullptr || stored->is_signed() ? INT32_MIN : 0);
    const double most = number(each.most, INT32_MAX);
    const double value = number(each.value, 0);
    const std::string_view type = each.is_real()      ? "double"
                                  : each.is_flag()    ? "bool"
                                  : stored != nullptr ? stored->c_name
                                                      : "int";
    fields += fmt::format("  {} {} = {};\n", type, each.name,
                          each.is_flag() ? fmt::to_string(value != 0) : fmt::to_string(value));
    visits += fmt::format("    visit(twistor_option{{\"{0}\", {1}, {2}, R\"({3})\"}}, self.{0});\n", each.name, least,
                          most, each.help);
  }
  if (fields.empty()) return "";
  return fmt::format(R"(
#ifdef __cplusplus
struct {}_options {{
{}
  template <typename Self, typename Visit>
  static void each(Self& self, Visit visit) {{
{}  }}
}};
#endif
)",
                     prefix, fields, visits);
}

}  // namespace

std::string flat_name(std::string path) {
  std::ranges::replace(path, '.', '_');
  return path;
}

std::string c_header(const Interface& interface, std::string_view prefix, bool has_functions) {
  const std::string macro = upper_case(prefix);
  std::string text = fmt::format(R"(/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef {0}_LAYOUT_H
#define {0}_LAYOUT_H

#include {1}

)",
                                 macro, interface.signature.empty() ? "<stdint.h>" : "\"twistor_jobs.h\"");
  for (const auto& [name, value, comment] : interface.constants) {
    const std::string number = fmt::format("{}", value);
    text += fmt::format("#define {}_{} {}{}\n", macro, upper_case(name),
                        value < 0 ? fmt::format("({})", number) : number, c_comment(comment));
  }
  for (const Layout& layout : interface.layouts) text += c_struct(layout, prefix);
  if (has_functions && !interface.signature.empty()) {
    text += "\n/* NOLINTBEGIN: this is C */" + CWriter(interface, prefix).text() + "/* NOLINTEND */\n";
  }
  return text + options_struct(interface.signature, prefix) + "\n#endif\n";
}

}  // namespace twistor::assembly
