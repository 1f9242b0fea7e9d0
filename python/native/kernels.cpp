// Traced kernels.
#include <map>

#include "kernel/kernel.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

using namespace kernel;

// The operation of this name, on its expressions and then its numbers.
Expr apply(const std::string& name, const std::vector<Expr>& of, const Values& numbers, const std::string& line) {
  // clang-format off
  static const std::map<std::string, Expr (*)(const Expr&, const Expr&)> binary = {
      {"+", operator+}, {"-", operator-}, {"*", operator*}, {"//", operator/}, {"%", operator%}, {"<<", operator<<},
      {">>", operator>>}, {"&", operator&}, {"|", operator|}, {"^", operator^}, {"<", operator<}, {"<=", operator<=},
      {">", operator>}, {">=", operator>=}, {"==", equal}, {"!=", unequal}, {"min", minimum}, {"max", maximum}};
  // clang-format on
  traced_line = line;
  const auto small = [&](std::size_t n) { return static_cast<int>(numbers.at(n)); };
  const auto shape = [&] { return Shape{small(0), small(1)}; };
  const auto border = [&] { return Border{static_cast<Border::Mode>(small(0)), numbers.at(1)}; };
  const auto fold = [&] { return static_cast<Fold>(small(0)); };

  if (binary.contains(name)) return binary.at(name)(of.at(0), of.at(1));
  if (name == "constant") return numbers.at(0);
  if (name == "coordinate") return coordinate(small(2), shape());
  if (name == "state") return state({numbers.at(2), numbers.at(3)}, shape());
  if (name == "counter") return counter(small(0));
  const Expr& first = of.at(0);
  if (name == "abs") return abs(first);
  if (name == "root") return root(first);
  if (name == "where") return where(first, of.at(1), of.at(2));
  if (name == "lookup") return lookup(numbers, first);
  if (name == "with_range") return with_range(first, {numbers.at(0), numbers.at(1)});
  if (name == "broadcast") return broadcast(first, shape());
  if (name == "offset") return offset(first, small(2), small(3), border());
  if (name == "view") return viewed(first, {numbers.at(2), numbers.at(3), small(4)}, shape());
  if (name == "gather") return gather(first, of.at(1), of.at(2), border());
  if (name == "total") return total(first, fold());
  if (name == "scan") return scan(first, fold(), small(1), small(2) != 0);
  if (name == "count") return count(first, small(0));
  if (name == "table") return tabulated(first, {of.begin() + 1, of.end()});
  if (name == "entry") return entry(first, small(0), of.at(1));
  throw std::logic_error("there is no operation " + name);
}

// `values` has each variable's state, first value and next value. `control` is a counter, or whether to go on.
std::vector<Expr> loop_of(const std::vector<Expr>& values, const Expr& control, bool is_counted, bool may_rest,
                          const std::string& line) {
  traced_line = line;
  std::vector<Variable> variables;
  for (std::size_t n = 0; n < values.size(); n += 3)
    variables.push_back({values.at(n), values.at(n + 1), values.at(n + 2)});
  return is_counted ? counted_loop(control, variables, may_rest) : loop(variables, control);
}

py::list golden_call(Call& call, const Kernel& traced, const std::vector<Array<std::int64_t>>& arrays) {
  const std::vector<Values> inputs = transformed(arrays, to_vector<std::int64_t>);
  py::list results;
  for (const Values& values : call.run([&](Session& /*session*/) { return golden_results(traced, inputs); })) {
    results.append(to_array(values));
  }
  return results;
}

}  // namespace

void bind_kernels(py::module_& module) {
  py::class_<Expr>(module, "Expr").def("range", [](const Expr& value) {
    return std::pair(static_cast<std::int64_t>(value.range().low), static_cast<std::int64_t>(value.range().high));
  });
  module.def("apply", apply).def("loop", loop_of).def("golden_kernel", golden_call);
  module.attr("TABLE_WORDS") = built_geometry().table_words;
  py::class_<Kernel>(module, "Kernel")
      .def(
          py::init([](const std::string& name, const std::string& line) { return Kernel{.name = name, .line = line}; }))
      .def("add_input",
           [](Kernel& traced, const std::string& dtype, const Axes& axes, std::int64_t low, std::int64_t high,
              const std::string& help) {
             const NumberType type = *std::ranges::find(kNumberTypes, dtype, &NumberType::numpy_name);
             std::vector<Expr> channels = traced.add_input({type, axes, {low, high}, help});
             return std::pair(traced.input_name(traced.inputs.size() - 1), std::move(channels));
           })
      .def("add_result",
           [](Kernel& traced, const std::vector<Expr>& channels, const Axes& axes) {
             traced.results.push_back({channels, axes});
             return Kernel::result_name(traced.results.size() - 1);
           })
      .def("assembly", [](Kernel& traced, bool serves_any_size) {
        traced.serves_any_size = serves_any_size;
        return assembly_of(traced, built_geometry());
      });
}

}  // namespace twistor::python
