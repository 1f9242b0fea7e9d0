// Traced kernels.
#include <map>

#include "kernel/kernel.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

using kernel::Expr;
using kernel::Operand;

using Place = std::pair<std::string, int>;  // a file and a line

Operand at(const Place& place, const Expr& value) { return {value, place.first, place.second}; }

Expr combine(const std::string& name, const Expr& a, const Expr& b, const Place& place) {
  using namespace kernel;
  // clang-format off
  static const std::map<std::string, Expr (*)(const Operand&, const Operand&)> operations = {
      {"+", operator+}, {"-", operator-}, {"*", operator*}, {"//", operator/}, {"%", operator%}, {"<<", operator<<},
      {">>", operator>>}, {"&", operator&}, {"|", operator|}, {"^", operator^}, {"<", operator<}, {"<=", operator<=},
      {">", operator>}, {">=", operator>=}, {"==", equal}, {"!=", unequal}, {"min", minimum}, {"max", maximum}};
  // clang-format on
  return operations.at(name)(at(place, a), at(place, b));
}

void bind_expressions(py::module_& module) {
  py::enum_<kernel::Type>(module, "Type")
      .value("uint8", kernel::Type::kU8)
      .value("uint16", kernel::Type::kU16)
      .value("int16", kernel::Type::kI16)
      .value("int32", kernel::Type::kI32)
      .value("uint32", kernel::Type::kU32);
  py::class_<Expr>(module, "Expr").def("range", [](const Expr& value) {
    return std::pair(static_cast<std::int64_t>(value.range().low), static_cast<std::int64_t>(value.range().high));
  });
  module.def("combine", combine);
  module.def("input", [](int number, kernel::Type type, const std::string& name, int low, int high) {
    return kernel::input(number, type, name, kernel::Range{low, high});
  });
  module.def("constant",
             [](std::int64_t value, const Place& place) { return Expr(Operand(value, place.first, place.second)); });
  module.def("offset", [](const Expr& value, int dy, int dx, const Place& place) {
    return value(dy, dx, {place.first, place.second});
  });
  module.def("abs", [](const Expr& value, const Place& place) { return abs(at(place, value)); });
  module.def("where", [](const Expr& condition, const Expr& a, const Expr& b, const Place& place) {
    return where(at(place, condition), a, b);
  });
  module.def("lookup", [](const Array<std::int64_t>& table, const Expr& index, const Place& place) {
    return lookup(to_vector(table), at(place, index));
  });
}

// For each result: its sum, or its type and its bytes.
py::list kernel_call(Call& call, const kernel::Kernel& traced, const Program& program,
                     const std::vector<Array<std::uint8_t>>& images, int width, int height) {
  kernel::Job job{traced, {}};
  for (const auto& bytes : images)
    job.images.push_back({traced.inputs.at(job.images.size()), width, height, to_vector(bytes)});
  const auto work = [&](Session& session) {
    if (session.is_golden()) return golden_outputs(job);
    session.load(program);
    auto measured = device_outputs(session.processor(), program, job, session.options);
    session.spent = measured.stats;
    return std::move(measured.result);
  };
  py::list results;
  for (const kernel::Output& output : call.run(work)) {
    output.image.bytes.empty() ? results.append(output.sum)
                               : results.append(py::make_tuple(output.image.type, to_array(output.image.bytes)));
  }
  return results;
}

}  // namespace

void bind_kernels(py::module_& module) {
  bind_expressions(module);
  py::class_<kernel::Kernel>(module, "Kernel")
      .def(py::init([](std::vector<kernel::Type> inputs, const std::vector<std::pair<Expr, bool>>& results,
                       std::string name, std::string line) {
        kernel::Kernel traced{std::move(inputs), {}, std::move(name), std::move(line)};
        for (const auto& [value, is_summed] : results) traced.results.push_back({value, is_summed});
        return traced;
      }))
      .def("assembly", [](const kernel::Kernel& traced) { return assembly_of(traced, built_geometry()); });
  module.def("run_kernel", kernel_call);
}

}  // namespace twistor::python
