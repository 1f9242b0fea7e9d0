#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace twistor {

// What `change` makes of each element, in order. It may also be a pointer to a member.
template <typename Range, typename Change>
auto transformed(const Range& elements, Change change) {
  std::vector<std::decay_t<decltype(std::invoke(change, *elements.begin()))>> results;
  results.reserve(elements.size());
  for (const auto& each : elements) results.push_back(std::invoke(change, each));
  return results;
}

}  // namespace twistor
