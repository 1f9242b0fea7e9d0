#include "assembler/assembler.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

engine::Settings settings_of(const std::string& engine, const std::string& port,
                             const std::atomic<bool>& is_cancelled) {
  engine::Settings settings;
  settings.name = engine;
  settings.port = port;
  settings.run.progress = [&is_cancelled](std::uint64_t /*cycles*/) {
    if (is_cancelled) throw std::runtime_error("the call was interrupted");
  };
  return settings;
}

}  // namespace

Call::Call(const std::string& engine, const std::string& port) : engine_(settings_of(engine, port, is_cancelled_)) {}

}  // namespace twistor::python

PYBIND11_MODULE(_native, module) {  // NOLINT
  using namespace twistor::python;
  py::register_exception<twistor::AssemblyError>(module, "AssemblyError", PyExc_ValueError);
  py::class_<Call>(module, "Call")
      .def(py::init<std::string, std::string>())
      .def("cancel", &Call::cancel)
      .def("stats", &Call::stats);
  bind_images(module);
  bind_programs(module);
  bind_kernels(module);
}
