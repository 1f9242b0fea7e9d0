#include "timed_host.hpp"

#include <csignal>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <utility>

namespace twistor::test {

TimedHost::~TimedHost() {
  if (id_ > 0 && !has_ended_) kill(id_, SIGCONT);
}

TimedHost::Threads TimedHost::look() const {
  Threads threads;
  const std::string id = std::to_string(id_);
  std::error_code gone;
  for (std::filesystem::directory_iterator task("/proc/" + id + "/task", gone), end; task != end;
       task.increment(gone)) {
    std::string word;
    char state = 'Z';
    std::int64_t nanoseconds = 0;
    std::ifstream(task->path() / "stat") >> word >> word >> state;
    std::ifstream(task->path() / "schedstat") >> nanoseconds;
    if (state == 'Z' || state == 'X') continue;
    threads.has_ended = false;
    threads.all_wait = threads.all_wait && state == 'S';
    if (task->path().filename() == id) threads.main_time = std::chrono::nanoseconds(nanoseconds);
  }
  clockid_t clock = 0;
  if (timespec time{}; clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &time) == 0) {
    threads.all_time = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return threads;
}

TimedHost::Times TimedHost::take_turn() {
  if (id_ == 0) std::ifstream(id_file_) >> id_;
  if (id_ <= 0 || has_ended_) return {};
  kill(id_, SIGCONT);
  // One thread may wake another between the looks at them, so two looks must agree.
  Threads now = look();
  for (Threads before; !now.all_wait || now != before; before = std::exchange(now, look())) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  has_ended_ = now.has_ended;
  if (has_ended_) return {};
  kill(id_, SIGSTOP);
  const Threads before = std::exchange(last_, now);
  const std::chrono::nanoseconds main_time = now.main_time - before.main_time;
  return {main_time, now.all_time - before.all_time - main_time};
}

}  // namespace twistor::test
