// The one way to run a program. docs/program/library.md has an example.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/arguments.hpp"
#include "device/processor.hpp"

namespace twistor {

// What a run has left.
struct Reply {
  std::map<std::string, Buffer> buffers;  // all of the signature's. They stay on the device until they are read
  std::map<std::string, std::vector<std::int64_t>> results;
  std::vector<std::uint8_t> data;  // the results as they lie in data memory
  RunStats stats;

  [[nodiscard]] std::int64_t result(const std::string& name) const { return results.at(name).front(); }

  // A block of results, as the struct of its layout header.
  template <typename Block>
  [[nodiscard]] Block block(std::size_t address) const {
    Block result{};
    std::memcpy(&result, &data.at(address + sizeof result - 1) + 1 - sizeof result, sizeof result);
    return result;
  }
};

// One of a series. It is made in another thread, so only its two functions may use the session.
struct FrameWork {
  std::vector<Buffer> inputs;
  std::function<void()> run;
  std::function<void()> conclude;  // reads what the run has left, and passes it on
};

// Hands over one frame after another. It must let pass whatever `hand_over` throws.
using FrameSource = std::function<void(const std::function<void(FrameWork)>& hand_over)>;

// Owns a device, and keeps buffers and programs on it from one run to the next. One thread uses it at a time.
class Session {
 public:
  using Library = std::function<Program(std::string_view name)>;

  // The one limit on memory. A board may have less.
  static constexpr std::uint32_t kMaxWindowBytes = 1U << 31;

  // Without a device, the golden models do the work.
  explicit Session(std::shared_ptr<Device> device, Library library = {}, RunOptions run_options = {});
  // For a device that the caller keeps, and looks into.
  explicit Session(Device& device, Library library = {}, RunOptions run_options = {})
      : Session({&device, [](Device*) {}}, std::move(library), std::move(run_options)) {}

  // What golden(job) gives, or on_device(session, job).
  template <typename Job, typename Golden, typename OnDevice>
  auto compute(const Job& job, Golden golden, OnDevice on_device) {
    return is_golden() ? golden(job) : on_device(*this, job);
  }

  [[nodiscard]] bool is_golden() const { return !device_; }
  [[nodiscard]] Processor& processor();  // for what no signature describes
  [[nodiscard]] const Program& program(const std::string& name);

  // A run does this unless the program ran last, and well. Data memory then stays as that run left it.
  void load(const Program& program);

  // Checks the arguments, and makes the buffers that they leave out. If a result asks for more room, the program runs
  // again with it, and only that run counts.
  Reply run(const Program& program, Arguments arguments);
  Reply run(const std::string& name, Arguments arguments) { return run(program(name), std::move(arguments)); }

  // Takes the frames in their order. While a board works on one, this concludes the one before and sends the next, and
  // another thread reads. No result waits for a frame that has yet to arrive, or is lost to the failure of a later one.
  void run_series(const FrameSource& source);

  // Its place in the window, for a record that points at it.
  std::uint32_t address(const Buffer& buffer);

  template <typename Element = std::uint8_t>
  std::vector<Element> read(const Buffer& buffer) {
    std::vector<Element> elements(buffer.form().bytes() / sizeof(Element));
    processor().read_memory(address(buffer),
                            {reinterpret_cast<std::uint8_t*>(elements.data()), sizeof(Element) * elements.size()});
    return elements;
  }

  // The sum over all runs since this was last taken. A golden model adds nothing.
  std::optional<RunStats> spent;
  RunOptions options;

 private:
  friend class Buffer;
  struct Window;

  void start_anew(const Signature& signature, Arguments& arguments);
  Reply run_once(const Program& program, const Arguments& arguments);
  void overlap(const FrameSource& source);
  void send_ahead(const FrameWork& frame);
  void read_results(const Signature& signature, Reply& reply);

  std::shared_ptr<Device> device_;
  std::optional<Processor> processor_;
  std::shared_ptr<Window> window_;
  Library library_;
  std::map<std::string, Program> programs_;
  Buffer text_;             // of a long program
  bool is_loaded_ = false;  // whatever the processor holds, with its data intact
  Meanwhile meanwhile_;
  std::function<void()> make_room_;
};

}  // namespace twistor
