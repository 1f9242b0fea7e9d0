#include "engine/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/places.hpp"
#include "engine/usage_error.hpp"

namespace twistor::engine {
namespace {

constexpr std::uint32_t kBufferAlignment = 64;

// Each buffer's offset in the window, and then the window's size.
std::vector<std::uint32_t> buffer_offsets(const Request& request) {
  std::vector<std::uint32_t> offsets;
  std::uint64_t end = 0;
  for (const Buffer& buffer : request.buffers) {
    offsets.push_back(static_cast<std::uint32_t>((end + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment));
    end = offsets.back() + buffer.bytes.size();
    if (end > kMaxWindowBytes) throw UsageError(fmt::format("the buffers exceed {} GiB", kMaxWindowBytes >> 30));
  }
  offsets.push_back(static_cast<std::uint32_t>(end));
  return offsets;
}

void check_words(const Program& program, const std::string& label, std::size_t count) {
  const std::uint32_t address = data_address(program, label);
  if (address % 4 != 0) throw UsageError(fmt::format("the data label \"{}\" needs `.align 4` before it", label));
  if (address + 4 * count > program.data.size()) {
    throw UsageError(fmt::format("the program's data ends within {} bytes of \"{}\"", 4 * count, label));
  }
}

void send(Processor& processor, const Program& program, const Request& request) {
  const std::vector<std::uint32_t> offsets = buffer_offsets(request);
  if (offsets.back() != 0) processor.allocate(offsets.back());
  const auto tell = [&](const std::string& label, std::uint32_t value) {
    if (program.data_labels.contains(label)) processor.write_data(label, value);
  };
  for (std::size_t n = 0; n < request.buffers.size(); ++n) {
    const Buffer& buffer = request.buffers[n];
    const auto bytes = static_cast<std::uint32_t>(buffer.bytes.size());
    processor.write_memory(offsets[n], buffer.bytes);
    processor.write_memory(offsets[n] + bytes, std::vector<std::uint8_t>(offsets[n + 1] - offsets[n] - bytes));
    tell(buffer.name, offsets[n]);
    tell(buffer.name + "_bytes", bytes);
    if (buffer.width == 0) continue;
    tell(buffer.name + "_width", buffer.width);
    tell(buffer.name + "_height", buffer.height);
  }
  for (const Words& words : request.settings) {
    for (std::uint32_t i = 0; i < words.values.size(); ++i) processor.write_data(words.label, words.values[i], i);
  }
}

Reply receive(Processor& processor, const Request& request) {
  const std::vector<std::uint32_t> offsets = buffer_offsets(request);
  Reply reply{{}, request.readings};
  for (std::size_t n = 0; n < request.buffers.size(); ++n) {
    const Buffer& buffer = request.buffers[n];
    if (!buffer.is_output) continue;
    std::vector<std::uint8_t>& bytes = reply.buffers[buffer.name];
    bytes.resize(buffer.bytes.size());
    processor.read_memory(offsets[n], bytes);
  }
  for (Words& words : reply.readings) {
    for (std::uint32_t i = 0; i < words.values.size(); ++i) words.values[i] = processor.read_data(words.label, i);
  }
  return reply;
}

}  // namespace

void check_request(const Program& program, const Request& request) {
  std::set<std::string> names;
  for (const Buffer& buffer : request.buffers) {
    if (!names.insert(buffer.name).second) throw UsageError(fmt::format("two buffers are named \"{}\"", buffer.name));
    check_words(program, buffer.name, 1);
  }
  buffer_offsets(request);
  for (const Words& words : request.settings) check_words(program, words.label, words.values.size());
  for (const Words& words : request.readings) check_words(program, words.label, words.values.size());
}

Measured<Reply> perform(Processor& processor, const Program& program, const Request& request,
                        const RunOptions& options) {
  processor.load(program);
  send(processor, program, request);
  RunStats stats = processor.run(options);
  return {receive(processor, request), std::move(stats)};
}

std::string describe_window_byte(const Request& request, std::uint32_t offset) {
  const std::vector<std::uint32_t> offsets = buffer_offsets(request);
  const auto n = static_cast<std::size_t>(std::ranges::upper_bound(offsets, offset) - offsets.begin() - 1);
  const Buffer& buffer = request.buffers.at(n);
  const std::size_t byte = offset - offsets[n];
  if (buffer.width == 0) return fmt::format("the output \"{}\", at byte {}", buffer.name, byte);
  const std::size_t element = byte * buffer.width * buffer.height / buffer.bytes.size();
  return fmt::format("the output \"{}\", at x {} and y {}", buffer.name, element % buffer.width,
                     element / buffer.width);
}

std::string describe_data_byte(const Program& program, const Request& request, std::uint32_t address) {
  for (const Words& words : request.readings) {
    const std::uint32_t index = (address - data_address(program, words.label)) / 4;
    if (index >= words.values.size()) continue;
    return fmt::format("the output \"{}\"{}", words.label,
                       words.values.size() == 1 ? "" : fmt::format(", at word {}", index));
  }
  return fmt::format("data address {:#x}", address);
}

}  // namespace twistor::engine
