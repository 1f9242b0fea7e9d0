#include "device/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "device/read_ahead.hpp"

namespace twistor {
namespace {

// A buffer starts a page, so that bursts split alike wherever it lies, and cycles do not depend on what else is there.
constexpr std::uint64_t kPlaceAlignment = TWISTOR_WINDOW_ALIGNMENT;

// A program may read whole beats, so an input is padded with zeros to a multiple of this.
constexpr std::uint64_t kInputPadding = 64;

std::uint64_t next_multiple(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

std::vector<std::uint32_t> result_addresses(const Signature& signature) {
  std::vector<std::uint32_t> addresses;
  for (const Parameter& each : signature) {
    if (each.kind != Parameter::Kind::kResult) continue;
    const std::uint32_t end = each.address.value_or(0) + each.count * each.element_bytes;
    for (std::uint32_t at = each.address.value_or(0) / 4 * 4; at < end; at += 4) addresses.push_back(at);
  }
  return addresses;
}

// Returns false if no capacity had to grow.
bool enlarge(const Signature& signature, const Reply& reply, Arguments& arguments) {
  Binding binding(signature, arguments);
  bool has_grown = false;
  for (const Parameter& each : signature) {
    const double needed = each.capacities.empty() ? 0 : static_cast<double>(reply.result(each.name));
    if (std::ranges::all_of(each.capacities, [&](const auto& name) { return needed <= binding.value(name); })) continue;
    for (const std::string& name : each.capacities) {
      // A run that stopped early may need more than it has seen.
      double room = std::floor(1.5 * needed);
      if (const Formula& most = binding.parameter(name, false).most; !most.empty()) {
        room = std::min(room, evaluate(most, [&](std::string_view other) { return binding.value(other); }));
      }
      arguments.values[name] = std::max({binding.value(name), room, needed});
    }
    has_grown = true;
  }
  return has_grown;
}

}  // namespace

// Any thread may drop a buffer, and after the session has gone.
struct Session::Window {
  std::mutex mutex;
  std::map<std::uint64_t, std::uint64_t> ends;  // of the places, by their starts
};

struct Buffer::Place {
  Place(std::shared_ptr<Session::Window> in, std::uint64_t bytes) : window(std::move(in)) {
    const std::scoped_lock lock(window->mutex);
    for (const auto& [first, end] : window->ends) {
      if (start + bytes <= first) break;
      start = next_multiple(end, kPlaceAlignment);
    }
    window->ends[start] = start + bytes;
  }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() {
    const std::scoped_lock lock(window->mutex);
    window->ends.erase(start);
  }

  std::shared_ptr<Session::Window> window;
  std::uint64_t start = 0;
};

Session::Session(std::shared_ptr<Device> device, Library library, RunOptions run_options)
    : options(std::move(run_options)),
      device_(std::move(device)),
      window_(std::make_shared<Window>()),
      library_(std::move(library)) {}

Processor& Session::processor() {
  if (is_golden()) throw UsageError("the engine `golden` runs no microcode: choose rtl, iss or board");
  return processor_ ? *processor_ : processor_.emplace(*device_);
}

const Program& Session::program(const std::string& name) {
  const auto known = programs_.find(name);
  return known != programs_.end() ? known->second : programs_[name] = library_(name);
}

std::uint32_t Session::address(const Buffer& buffer) {
  Buffer::Content& content = *buffer.content_;
  if (content.size == 0) return 0;
  if (!content.place || content.place->window != window_) {
    if (content.place && !content.bytes) throw UsageError("a buffer is on the device of another session");
    auto place = std::make_shared<Buffer::Place>(window_, content.size);
    const std::uint64_t end = next_multiple(place->start + content.size, kInputPadding);
    if (end > kMaxWindowBytes) {
      throw OutOfMemory(fmt::format("the work needs more than {} GiB of the device's memory", kMaxWindowBytes >> 30));
    }
    processor().provide(static_cast<std::uint32_t>(end));
    if (content.bytes) {
      const auto start = static_cast<std::uint32_t>(place->start);
      processor().write_memory(start, *content.bytes);
      processor().write_memory(static_cast<std::uint32_t>(start + content.size),
                               std::vector<std::uint8_t>(end - start - content.size));
    }
    content.place = std::move(place);
  }
  return static_cast<std::uint32_t>(content.place->start + buffer.offset_);
}

void Session::load(const Program& program) {
  is_loaded_ = false;
  text_ = Buffer::of(window_text(program));
  processor().load(program, address(text_));
  is_loaded_ = true;
}

Reply Session::run(const Program& program, Arguments arguments) {
  for (bool has_made_room = false;;) {
    try {
      Reply reply = run_once(program, arguments);
      if (enlarge(program.signature, reply, arguments)) {
        start_anew(program.signature, arguments);
        continue;
      }
      spent = spent.value_or(RunStats{}) += reply.stats;
      return reply;
    } catch (const OutOfMemory&) {
      if (!make_room_ || std::exchange(has_made_room, true)) throw;
      make_room_();
    }
  }
}

// Undoes a run that lacked room. An output that the caller gave starts as zeros, at its new size.
void Session::start_anew(const Signature& signature, Arguments& arguments) {
  is_loaded_ = false;
  std::vector<const Parameter*> outputs;
  for (const Parameter& each : signature) {
    const auto given = arguments.buffers.find(each.name);
    if (given == arguments.buffers.end() || each.kind == Parameter::Kind::kIn) continue;
    Buffer::Content& content = *given->second.content_;
    if (each.kind != Parameter::Kind::kInOut) {
      outputs.push_back(&each);
      arguments.buffers.erase(given);
    } else if (content.bytes) {
      content.place.reset();
    } else {
      throw UsageError(fmt::format("the run needs more room, but has changed {}: give larger capacities", each.name));
    }
  }
  Binding binding(signature, arguments);
  for (const Parameter* each : outputs) {
    const Form form = binding.form(*each);
    if (form.bytes() <= kMaxWindowBytes)
      arguments.buffers[each->name] = {form, std::vector<std::uint8_t>(form.bytes())};
  }
}

Reply Session::run_once(const Program& program, const Arguments& arguments) {
  Binding binding(program.signature, arguments);
  Reply reply;
  std::map<std::string, std::uint32_t> addresses;
  for (const Parameter& each : program.signature) {
    if (!each.is_buffer()) continue;
    const auto given = arguments.buffers.find(each.name);
    const Buffer buffer = given != arguments.buffers.end() ? given->second : Buffer(binding.form(each));
    addresses[each.name] = address(buffer);
    reply.buffers.emplace(each.name, buffer);
  }
  const Program& present = processor().program();
  if (!is_loaded_ || present.text != program.text || present.data != program.data || present.stages != program.stages) {
    load(program);
  }
  is_loaded_ = false;
  {
    const std::scoped_lock lock(window_->mutex);
    processor().allocate(window_->ends.empty() ? 0 : static_cast<std::uint32_t>(window_->ends.rbegin()->second));
  }
  for (const auto& [at, word] : binding.words(addresses)) processor().write_data(at, word);
  RunOptions counted = options;
  if (options.progress && spent) {
    counted.progress = [&, before = spent->cycles](std::uint64_t cycles) { options.progress(before + cycles); };
  }
  reply.stats = processor().run(counted, meanwhile_, result_addresses(program.signature));
  is_loaded_ = true;
  read_results(program.signature, reply);
  return reply;
}

void Session::read_results(const Signature& signature, Reply& reply) {
  for (const auto& [at, word] : processor().read_data(result_addresses(signature))) {
    reply.data.resize(next_multiple(at + sizeof word, 8));
    std::memcpy(&reply.data[at], &word, sizeof word);
  }
  for (const Parameter& each : signature) {
    if (each.kind != Parameter::Kind::kResult) continue;
    const std::uint32_t unused_bits = 64 - 8 * each.element_bytes;
    for (std::uint32_t n = 0; n < each.count; ++n) {
      std::int64_t value = 0;
      std::memcpy(&value, &reply.data[each.address.value_or(0) + n * each.element_bytes], each.element_bytes);
      reply.results[each.name].push_back(each.type.starts_with('i') ? value << unused_bits >> unused_bits : value);
    }
  }
}

void Session::run_series(const FrameSource& source) {
  if (!is_golden() && device_->runs_by_itself()) return overlap(source);
  // A simulated core's time is the host's, so nothing is gained there.
  source([](const FrameWork& frame) {
    frame.run();
    frame.conclude();
  });
}

// What finds no room now is sent by its run.
void Session::send_ahead(const FrameWork& frame) try {
  for (const Buffer& input : frame.inputs) address(input);
} catch (const OutOfMemory&) {
  return;
}

void Session::overlap(const FrameSource& source) {
  ReadAhead<FrameWork> reader(source);
  std::optional<FrameWork> last;
  std::optional<FrameWork> present;
  std::optional<FrameWork> next;
  std::exception_ptr failure;
  const auto conclude_last = [&] {
    if (const std::optional<FrameWork> frame = std::exchange(last, std::nullopt)) frame->conclude();
  };
  const auto look_ahead = [&] {
    if (!next) next = reader.poll();
  };
  meanwhile_ = [&] {
    conclude_last();
    look_ahead();
    if (next && device_->overlaps_memory()) send_ahead(*next);
  };
  make_room_ = [&] {
    conclude_last();
    for (const auto* frame : {&present, &next}) {
      for (const Buffer& each : *frame ? (*frame)->inputs : std::vector<Buffer>{}) each.content_->place.reset();
    }
  };
  try {
    while ((present = next ? std::exchange(next, std::nullopt) : reader.wait())) {
      present->run();
      conclude_last();
      last = std::exchange(present, std::nullopt);
      look_ahead();
      if (!next || !device_->overlaps_memory()) conclude_last();
    }
  } catch (...) {
    failure = std::current_exception();
  }
  meanwhile_ = make_room_ = nullptr;
  conclude_last();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace twistor
