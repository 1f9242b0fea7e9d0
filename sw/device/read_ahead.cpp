#include "device/read_ahead.hpp"

#include <pthread.h>

#include <csignal>

namespace twistor {

// SIGURG is ignored by default, so a handler that does nothing can stay. A program's own handler is left alone.
void interrupt(std::thread& thread) {
  struct sigaction action {};
  sigaction(SIGURG, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    action = {};
    action.sa_handler = [](int) {};
    sigaction(SIGURG, &action, nullptr);
  }
  pthread_kill(thread.native_handle(), SIGURG);
}

}  // namespace twistor
