// Users' own programs in assembly.
#include <map>

#include "engine/call.hpp"
#include "engine/program_source.hpp"
#include "isa/names.hpp"
#include "isa/program_image.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

// A record becomes a row of bytes.
py::array to_numpy(Form form, const std::vector<std::uint8_t>& bytes) {
  const NumberType* type = find_named(kNumberTypes, form.type);
  if (type == nullptr) form.shape.push_back(form.element_bytes);
  return {py::dtype(std::string(type == nullptr ? "uint8" : type->numpy_name)), form.shape, bytes.data()};
}

using NamedNumbers = std::map<std::string, std::vector<double>>;

// A user's program, which the model checks. All its outputs and results come back.
py::tuple run_call(Call& call, const Program& program,
                   const std::vector<std::tuple<std::string, Buffer, std::size_t, std::size_t>>& buffers,
                   const NamedNumbers& settings, const std::map<std::string, std::size_t>& readings) {
  engine::Request request{{}, {settings.begin(), settings.end()}, {}, {readings.begin(), readings.end()}};
  for (const auto& [name, buffer, width, height] : buffers) {
    request.buffers.push_back({name, buffer, width, height});
    request.outputs.push_back(name);
  }
  for (const Parameter& each : program.signature) {
    if (each.kind == Parameter::Kind::kOut) request.outputs.push_back(each.name);
    if (each.kind == Parameter::Kind::kResult && !readings.contains(each.name))
      request.readings.emplace_back(each.name, 0);
  }
  engine::Call checked(program, request);
  const engine::Answer answer = call.run([&](Session& session) { return call.engine().perform(checked, session); });
  py::dict outputs;
  py::dict words;
  for (const auto& [name, bytes] : answer.outputs) outputs[name.c_str()] = to_numpy(checked.form(name), bytes);
  for (std::size_t n = 0; n < answer.readings.size(); ++n) {
    const Parameter* declared = find_parameter(program.signature, request.readings[n].first);
    const bool is_result = declared != nullptr && declared->kind == Parameter::Kind::kResult;
    const NumberType* type = is_result ? find_named(kNumberTypes, declared->type) : nullptr;
    words[request.readings[n].first.c_str()] =
        to_array(answer.readings[n]).attr("astype")(type == nullptr ? "uint32" : type->numpy_name);
  }
  return py::make_tuple(outputs, words);
}

// A program that the compiler wrote. Its buffers stay on the device until they are fetched.
py::tuple execute(Call& call, const Program& program, const std::map<std::string, Buffer>& buffers,
                  const NamedNumbers& values) {
  const Reply reply = call.run([&](Session& session) {
    return session.run(program, {{buffers.begin(), buffers.end()}, {values.begin(), values.end()}});
  });
  return py::make_tuple(reply.buffers, reply.results);
}

py::array fetch(Call& call, const Buffer& buffer) {
  return to_numpy(buffer.form(), call.run([&](Session& session) { return session.read(buffer); }));
}

using Sources = std::map<std::string, std::string>;

// The text and the paths come as bytes, since a path need not be UTF-8.
AssemblerOptions options_for(const std::vector<std::string>& folders, const Sources& sources) {
  return {.geometry = built_geometry(),
          .include_path = {folders.begin(), folders.end()},
          .sources = {sources.begin(), sources.end()}};
}

Program assemble(const std::string& source, bool is_text, const std::vector<std::string>& folders,
                 const std::map<std::string, double>& defines, const Sources& sources) {
  AssemblerOptions options = options_for(folders, sources);
  options.defines = {defines.begin(), defines.end()};
  const py::gil_scoped_release released;
  if (!is_text && sources.empty()) return engine::load_program(source, options).program;
  return engine::with_portable_names(is_text ? assemble_text(source, options) : assemble_file(source, options),
                                     "kernel.s", options);
}

std::string header(const std::string& file, const std::string& prefix, const std::vector<std::string>& folders,
                   const Sources& sources) {
  return c_header(interface_of(file, options_for(folders, sources)), prefix);
}

}  // namespace

void bind_assembly(py::module_& module) {
  py::class_<Program>(module, "Program")
      .def(py::init(&assemble), py::arg("source"), py::arg("is_text"), py::arg("folders"), py::arg("defines"),
           py::arg("sources") = Sources{})
      .def("image", [](const Program& program) { return py::bytes(write_program_image(program)); })
      .def("c_source", [](const Program& program, const std::string& name) { return write_program_c(program, name); });
  py::class_<Buffer>(module, "Buffer")
      .def(py::init([](const std::string& type, std::size_t element_bytes, const std::vector<std::size_t>& shape,
                       const Array<std::uint8_t>& bytes) {
        return Buffer({type, element_bytes, shape}, to_vector(bytes));
      }))
      .def("view", [](const Buffer& buffer, const std::string& type, std::size_t element_bytes,
                      const std::vector<std::size_t>& shape) {
        return buffer.part(0, {type, element_bytes, shape});
      });
  module.def("run", run_call).def("execute", execute).def("fetch", fetch).def("header", header);
  module.attr("PES") = built_geometry().pes();
  module.attr("LOCAL_WORDS") = built_geometry().local_words;
}

}  // namespace twistor::python
