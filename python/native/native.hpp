// What the files of the binding share. Its classes are private: python/twistor has the package's interface.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "image/image.hpp"
#include "isa/transformed.hpp"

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

template <typename Record>
std::vector<Record> to_records(const Array<std::uint8_t>& bytes) {
  std::vector<Record> records(static_cast<std::size_t>(bytes.size()) / sizeof(Record));
  std::copy_n(bytes.data(), records.size() * sizeof(Record), reinterpret_cast<std::uint8_t*>(records.data()));
  return records;
}

// For a stage of a pipeline: the buffers that have content, with records as numpy's void, and the values.
py::tuple to_python(const Arguments& arguments);

Image to_image(const Array<std::uint8_t>& grey);
double to_number(const py::object& given, const twistor_option& option, bool is_real);

// A program's options from keywords, which its signature checks. None leaves an option at its default.
template <typename Options>
Options to_options(const py::dict& keywords) {
  Options options;
  auto unknown = keywords.attr("copy")().cast<py::dict>();
  Options::each(options, [&]<typename Value>(const twistor_option& option, Value& value) {
    const py::object given = unknown.attr("pop")(option.name, py::none());
    if (!given.is_none()) value = static_cast<Value>(to_number(given, option, std::is_floating_point_v<Value>));
  });
  if (!unknown.empty()) throw py::type_error(py::str("there is no option {!r}").format(unknown.begin()->first));
  return options;
}

// Calls take turns at it.
struct SharedSession {
  SharedSession(const std::string& name, const std::string& port);

  engine::Engine engine;
  std::mutex mutex;
  std::optional<Session> session;  // from the first call on
};

// One call of the package. Another thread may cancel it.
class Call {
 public:
  explicit Call(std::shared_ptr<SharedSession> shared) : shared_(std::move(shared)) {}

  // Lets other threads run meanwhile, so work(session) must touch no Python object.
  template <typename Work>
  auto run(Work work) {
    const py::gil_scoped_release released;
    const std::scoped_lock lock(shared_->mutex);
    Session& session = begin();
    auto result = work(session);
    stats_.run = session.spent;
    return result;
  }

  template <typename Job, typename Golden, typename OnDevice>
  auto compute(const Job& job, Golden golden, OnDevice on_device) {
    return run([&](Session& session) { return session.compute(job, golden, on_device); });
  }

  [[nodiscard]] const engine::Engine& engine() const { return shared_->engine; }
  void cancel() { is_cancelled_ = true; }
  [[nodiscard]] std::string stats() const { return stats_json(stats_); }

 private:
  Session& begin();

  std::shared_ptr<SharedSession> shared_;
  std::atomic<bool> is_cancelled_ = false;
  Stats stats_;
};

void bind_images(py::module_& module);
void bind_programs(py::module_& module);
void bind_find(py::module_& module);
void bind_assembly(py::module_& module);
void bind_kernels(py::module_& module);
void bind_mpeg2(py::module_& module);

}  // namespace twistor::python
