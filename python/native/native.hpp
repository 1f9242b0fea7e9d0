// What the files of the binding share. Its classes are private: python/twistor has the package's interface.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "image/deep_image.hpp"

namespace twistor::python {

namespace py = pybind11;

template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <typename T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(std::ssize(values), values.data());
}

template <typename T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

Image to_image(const Array<std::uint8_t>& grey);

// One call of the package. Another thread may cancel it.
class Call {
 public:
  Call(const std::string& engine, const std::string& port);

  // Lets other threads run meanwhile, so `work` must touch no Python object.
  template <typename Work>
  auto run(Work work) {
    const py::gil_scoped_release released;
    return work(engine_, stats_);
  }

  void cancel() { is_cancelled_ = true; }
  [[nodiscard]] std::string stats() const { return stats_json(stats_); }

 private:
  std::atomic<bool> is_cancelled_ = false;
  engine::Engine engine_;
  Stats stats_;
};

void bind_images(py::module_& module);
void bind_programs(py::module_& module);
void bind_assembly(py::module_& module);
void bind_kernels(py::module_& module);
void bind_mpeg2(py::module_& module);

}  // namespace twistor::python
