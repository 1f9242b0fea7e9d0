#include "assembler/assembler.hpp"
#include "kernel/expression.hpp"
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

// A message may quote a path or a line that is not UTF-8.
void raise(py::handle type, const std::exception& error) {
  PyErr_SetObject(type.ptr(), py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace").ptr());
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  const auto own = [](const char* name) { return py::module_::import("twistor._native").attr(name); };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const AssemblyError& error) {
    raise(own("AssemblyError"), error);
  } catch (const kernel::KernelError& error) {
    raise(own("KernelError"), error);
  } catch (const std::invalid_argument& error) {
    raise(PyExc_ValueError, error);
  } catch (const std::runtime_error& error) {
    raise(PyExc_RuntimeError, error);
  }
}

}  // namespace

Call::Call(const std::string& engine, const std::string& port) : engine_(settings_of(engine, port, is_cancelled_)) {}

}  // namespace twistor::python

PYBIND11_MODULE(_native, module) {  // NOLINT
  using namespace twistor::python;
  py::register_exception<twistor::AssemblyError>(module, "AssemblyError", PyExc_ValueError);
  py::register_exception<twistor::kernel::KernelError>(module, "KernelError", PyExc_ValueError);
  py::register_local_exception_translator(translate);
  py::class_<Call>(module, "Call")
      .def(py::init<std::string, std::string>())
      .def("cancel", &Call::cancel)
      .def("stats", &Call::stats);
  bind_images(module);
  bind_programs(module);
  bind_assembly(module);
  bind_kernels(module);
  bind_mpeg2(module);
}
