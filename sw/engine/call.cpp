#include "engine/call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/places.hpp"

namespace twistor::engine {

Call::Call(Program program, Request request)
    : program_(std::move(program)), has_signature_(!program_.signature.empty()), request_(std::move(request)) {
  for (const Request::Given& given : request_.buffers) add_buffer(given);
  for (const auto& [name, numbers] : request_.settings) add_value(name, numbers);
  for (auto& [name, count] : request_.readings) {
    const Parameter* declared = find_parameter(program_.signature, name);
    const bool is_result = declared != nullptr && declared->kind == Parameter::Kind::kResult;
    if (count == 0) count = is_result ? declared->count : 1;
    if (is_result) check_range("the count of " + name, static_cast<double>(count), 1, declared->count);
    if (!is_result) std::ignore = words_at(name, count);
  }
  Binding binding(program_.signature, arguments_);
  for (const std::string& name : request_.outputs) {
    if (arguments_.buffers.contains(name)) continue;
    const Form form = binding.form(binding.parameter(name, true));
    if (form.bytes() > Session::kMaxWindowBytes) throw UsageError(fmt::format("the buffer \"{}\" is too large", name));
    arguments_.buffers.emplace(name, Buffer(form, std::vector<std::uint8_t>(form.bytes())));
  }
  for (const auto& [name, buffer] : arguments_.buffers) forms_[name] = buffer.form();
}

std::uint32_t Call::words_at(const std::string& label, std::size_t count) const {
  const std::uint32_t address = data_address(program_, label);
  if (address % 4 != 0) throw UsageError(fmt::format("the data label \"{}\" needs `.align 4` before it", label));
  if (address + 4 * count > program_.data.size()) {
    throw UsageError(fmt::format("the program's data ends within {} bytes of \"{}\"", 4 * count, label));
  }
  return address;
}

// Otherwise the binding refuses it, with the names of the signature.
bool Call::may_be_label(const std::string& name) const {
  return !has_signature_ || program_.data_labels.contains(name);
}

void Call::add_buffer(const Request::Given& given) {
  const auto& [name, buffer, width, height] = given;
  if (!arguments_.buffers.emplace(name, buffer).second)
    throw UsageError(fmt::format("two buffers are named \"{}\"", name));
  if (!may_be_label(name) || find_parameter(program_.signature, name) != nullptr) return;
  const std::size_t bytes = buffer.form().bytes();
  program_.signature.push_back(
      {name, Parameter::Kind::kInOut, "bytes", 1, words_at(name, 1), 1, {fmt::format("{} ", bytes)}});
  for (const auto& [suffix, size] : {std::pair{"_bytes", bytes}, {"_width", width}, {"_height", height}}) {
    const bool has_size = width != 0 || suffix == std::string_view("_bytes");
    if (has_size && program_.data_labels.contains(name + suffix)) add_value(name + suffix, size);
  }
}

void Call::add_value(const std::string& name, Numbers numbers) {
  const auto declared = std::ranges::find(program_.signature, name, &Parameter::name);
  const bool is_label = declared == program_.signature.end() ? may_be_label(name) : declared->type == "word";
  if (is_label) {
    for (const double number : numbers) check_range(name, number, INT32_MIN, UINT32_MAX);
    if (declared != program_.signature.end()) program_.signature.erase(declared);
    program_.signature.push_back({name, Parameter::Kind::kValue, "word", 4, words_at(name, numbers.size()),
                                  static_cast<std::uint32_t>(numbers.size())});
  }
  arguments_.values[name] = std::move(numbers);
}

Answer Call::perform(Session& session) {
  session.load(program_);
  for (const Request::Given& given : request_.buffers) session.address(given.buffer);
  const Reply reply = session.run(program_, arguments_);
  places_.clear();
  for (const auto& [name, buffer] : reply.buffers) {
    forms_[name] = buffer.form();
    if (buffer.form().bytes() != 0) places_[session.address(buffer)] = name;
  }
  Answer answer;
  for (const std::string& name : request_.outputs) answer.outputs[name] = session.read(reply.buffers.at(name));
  for (const auto& [name, count] : request_.readings) {
    std::vector<std::int64_t>& values = answer.readings.emplace_back();
    if (reply.results.contains(name)) {
      std::copy_n(reply.results.at(name).begin(), count, std::back_inserter(values));
      continue;
    }
    std::vector<std::uint32_t> addresses;
    for (std::uint32_t n = 0; n < count; ++n) addresses.push_back(data_address(program_, name) + 4 * n);
    for (const auto& [at, word] : session.processor().read_data(addresses))
      values.push_back(static_cast<std::int32_t>(word));
  }
  return answer;
}

std::string Call::describe_window_byte(std::uint32_t offset) const {
  const auto& [start, name] = *std::prev(places_.upper_bound(offset));
  const Form& its = form(name);
  if (its.shape.size() < 2) return fmt::format("the output \"{}\", at byte {}", name, offset - start);
  const std::size_t element = (offset - start) / its.element_bytes;
  const std::size_t width = its.elements() / its.shape.front();
  return fmt::format("the output \"{}\", at x {} and y {}", name, element % width, element / width);
}

std::string Call::describe_data_byte(std::uint32_t address) const {
  for (const auto& [label, count] : request_.readings) {
    const std::uint32_t index = (address - data_address(program_, label)) / 4;
    if (index >= count) continue;
    return fmt::format("the output \"{}\"{}", label, count == 1 ? "" : fmt::format(", at word {}", index));
  }
  return fmt::format("data address {:#x}", address);
}

}  // namespace twistor::engine
