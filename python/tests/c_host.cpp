// Usage: c_host LIBRARY.so
// Calls the library's `int try_on(struct twistor_platform*)` with the RTL as that platform, and counts the starts.
#include <dlfcn.h>
#include <fmt/format.h>

#include "../../examples/driver/find_features.h"
#include "rtl_device.hpp"

namespace {

struct Host {
  std::unique_ptr<twistor::Device> core = twistor::make_rtl_device({});
  int starts = 0;
};

Host& host_of(void* context) { return *static_cast<Host*>(context); }

std::uint32_t read_register(void* context, std::uint32_t offset) {
  if (offset == TWISTOR_REG_STATUS) host_of(context).core->advance(10'000);
  return host_of(context).core->read_register(offset);
}

void write_register(void* context, std::uint32_t offset, std::uint32_t value) {
  if (offset == TWISTOR_REG_COMMAND && (value & TWISTOR_COMMAND_START) != 0) ++host_of(context).starts;
  host_of(context).core->write_register(offset, value);
}

void copy_in(void* context, std::uint32_t address, const void* from, std::uint32_t bytes) {
  host_of(context).core->write_memory(address, {static_cast<const std::uint8_t*>(from), bytes});
}

void copy_out(void* context, std::uint32_t address, void* to, std::uint32_t bytes) {
  host_of(context).core->read_memory(address, {static_cast<std::uint8_t*>(to), bytes});
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr std::uint32_t kBytes = 16 << 20;
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) throw std::runtime_error("name a shared library that loads");
  Host host;
  twistor_platform platform{
      {read_register, write_register, &host}, host.core->allocate(kBytes), kBytes, copy_in, copy_out};
  const int status = reinterpret_cast<int (*)(twistor_platform*)>(dlsym(library, "try_on"))(&platform);
  fmt::print("starts: {}\n", host.starts);
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
