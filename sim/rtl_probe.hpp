#pragma once

#include <cstddef>
#include <span>
#include <string>

class VerilatedContext;

namespace twistor {

// The storage of a signal that is marked as public, in sim/*.sv or sim/*.vlt. `scope` is the path of its module below
// tw_core, such as "u_monitor". Throws std::logic_error if there is no such signal.
std::span<std::byte> find_signal(const VerilatedContext& context, const std::string& scope, const std::string& name);

// The same as elements of T, the narrowest of uint8_t to uint64_t that holds one; uint32_t for wider signals.
template <typename T>
std::span<T> probe(const VerilatedContext& context, const std::string& scope, const std::string& name) {
  const std::span<std::byte> bytes = find_signal(context, scope, name);
  return {static_cast<T*>(static_cast<void*>(bytes.data())), bytes.size() / sizeof(T)};
}

}  // namespace twistor
