// Users' own programs in assembly.
#include <map>

#include "engine/program_source.hpp"
#include "engine/request.hpp"
#include "isa/program_image.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

using engine::Engine;

using GivenBuffer = std::tuple<std::string, Array<std::uint8_t>, std::uint32_t, std::uint32_t, bool>;
using GivenWords = std::map<std::string, std::vector<std::uint32_t>>;

py::tuple run_call(Call& call, const Program& program, const std::vector<GivenBuffer>& buffers,
                   const GivenWords& settings, const GivenWords& readings) {
  engine::Request request;
  for (const auto& [name, bytes, width, height, is_output] : buffers)
    request.buffers.push_back({name, to_vector(bytes), width, height, is_output});
  for (const auto& [label, values] : settings) request.settings.push_back({label, values});
  for (const auto& [label, values] : readings) request.readings.push_back({label, values});
  const engine::Reply reply = call.run([&](const Engine& engine, Stats& stats) {
    auto measured = engine.call(program, request);
    stats.run = measured.stats;
    return std::move(measured.result);
  });
  py::dict outputs;
  py::dict words;
  for (const auto& [name, bytes] : reply.buffers) outputs[name.c_str()] = to_array(bytes);
  for (const auto& [label, values] : reply.readings) words[label.c_str()] = to_array(values);
  return py::make_tuple(outputs, words);
}

// The text and the paths come as bytes, since a path need not be UTF-8.
Program assemble(const std::string& source, bool is_text, const std::vector<std::string>& folders,
                 const std::map<std::string, double>& defines) {
  const AssemblerOptions options{.geometry = built_geometry(),
                                 .include_path = {folders.begin(), folders.end()},
                                 .defines = {defines.begin(), defines.end()}};
  const py::gil_scoped_release released;
  return is_text ? engine::with_portable_names(assemble_text(source, options), "kernel.s", options)
                 : engine::load_program(source, options).program;
}

}  // namespace

void bind_assembly(py::module_& module) {
  py::class_<Program>(module, "Program")
      .def(py::init(&assemble))
      .def("image", [](const Program& program) { return py::bytes(write_program_image(program)); })
      .def("c_source", [](const Program& program, const std::string& name) { return write_program_c(program, name); });
  module.def("run", run_call);
}

}  // namespace twistor::python
