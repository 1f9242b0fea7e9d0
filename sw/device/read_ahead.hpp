#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace twistor {

// Ends the system call that this thread waits in, if there is one, with EINTR.
void interrupt(std::thread& thread);

// Makes frames in a thread of its own, one ahead of those that have been taken.
template <typename Frame>
class ReadAhead {
 public:
  // Hands over one frame after another. It must let pass whatever `hand_over` throws.
  using Reader = std::function<void(const std::function<void(Frame)>& hand_over)>;

  explicit ReadAhead(Reader reader) : thread_([this, reader = std::move(reader)] { serve(reader); }) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    std::unique_lock lock(mutex_);
    is_abandoned_ = true;
    changed_.notify_all();
    // The reader may be waiting for a pipe that stays silent.
    while (!changed_.wait_for(lock, std::chrono::milliseconds(50), [this] { return has_ended_; })) interrupt(thread_);
    thread_.join();
  }

  // The next frame, if it is there already.
  std::optional<Frame> poll() {
    const std::scoped_lock lock(mutex_);
    return take();
  }

  // Nothing after the last frame. If the reader threw, that is thrown here instead.
  std::optional<Frame> wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ready_ || has_ended_; });
    if (error_) std::rethrow_exception(error_);
    return take();
  }

 private:
  struct Abandoned {};

  std::optional<Frame> take() {
    if (ready_) changed_.notify_all();
    return std::exchange(ready_, std::nullopt);
  }

  void serve(const Reader& reader) {
    std::exception_ptr error;
    try {
      reader([this](Frame frame) {
        std::unique_lock lock(mutex_);
        ready_ = std::move(frame);
        changed_.notify_all();
        changed_.wait(lock, [this] { return !ready_ || is_abandoned_; });
        if (is_abandoned_) throw Abandoned{};
      });
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    error_ = error;
    has_ended_ = true;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Frame> ready_;
  std::exception_ptr error_;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
  std::thread thread_;  // last, as it uses the others
};

}  // namespace twistor
