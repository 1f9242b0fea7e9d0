// A kernel's meaning: each expression at each pixel, in numbers that are wide enough for all.
#include <algorithm>
#include <map>

#include "kernel/kernel.hpp"

namespace twistor::kernel {
namespace {

using Pixels = std::vector<std::int64_t>;

Pixels pixels_of(const Raster& image) {
  Pixels pixels;
  for (auto byte = image.bytes.begin(); byte != image.bytes.end(); byte += bytes_of(image.type)) {
    const int bits = image.type == Type::kU8 ? byte[0] : byte[0] + 256 * byte[1];
    pixels.push_back(image.type == Type::kI16 ? static_cast<std::int16_t>(bits) : bits);
  }
  return pixels;
}

Integer apply(const Node& node, Integer a, Integer b, Integer c) {
  using enum Operation;
  // clang-format off
  switch (node.operation) {
    case kLookup: return node.table.at(static_cast<std::size_t>(a));
    case kSame: return a;
    case kAdd: return a + b;
    case kSubtract: return a - b;
    case kMultiply: return a * b;
    case kShiftRight: return a >> node.number;
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kMin: return std::min(a, b);
    case kMax: return std::max(a, b);
    case kLess: return a < b ? 1 : 0;
    case kEqual: return a == b ? 1 : 0;
    case kWhere: return a != 0 ? b : c;
    default: return node.range.low;
  }
  // clang-format on
}

class Interpreter {
 public:
  explicit Interpreter(const Job& job)
      : job_(job), width_(job.images.front().width), height_(job.images.front().height) {}

  // Whole images are kept only of what is read at an offset.
  const Pixels& image_of(const Node& root) {
    if (const auto known = images_.find(&root); known != images_.end()) return known->second;
    if (root.operation == Operation::kInput)
      return images_[&root] = pixels_of(job_.images.at(static_cast<std::size_t>(root.number)));
    std::vector<Entry> entries;
    std::map<const Node*, std::size_t> places;
    list(root, entries, places);
    Pixels pixels;
    std::vector<Integer> values(entries.size());
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        for (std::size_t place = 0; const auto& [node, source, of] : entries) {
          const std::int64_t at =
              std::int64_t{std::clamp(y + node->dy, 0, height_ - 1)} * width_ + std::clamp(x + node->dx, 0, width_ - 1);
          values[place++] =
              source != nullptr ? source->begin()[at] : apply(*node, values[of[0]], values[of[1]], values[of[2]]);
        }
        pixels.push_back(static_cast<std::int64_t>(values.back()));
      }
    }
    return images_[&root] = std::move(pixels);
  }

 private:
  struct Entry {
    const Node* node;
    const Pixels* source = nullptr;
    std::array<std::size_t, 3> arguments = {};
  };

  std::size_t list(const Node& node, std::vector<Entry>& entries, std::map<const Node*, std::size_t>& places) {
    if (const auto known = places.find(&node); known != places.end()) return known->second;
    Entry entry{&node};
    if (node.operation == Operation::kInput || node.operation == Operation::kOffset) {
      entry.source = &image_of(node.arguments.empty() ? node : *node.arguments.front());
    } else {
      for (std::size_t n = 0; n < node.arguments.size(); ++n)
        entry.arguments.at(n) = list(*node.arguments[n], entries, places);
    }
    entries.push_back(entry);
    return places[&node] = entries.size() - 1;
  }

  const Job& job_;
  int width_;
  int height_;
  std::map<const Node*, Pixels> images_;
};

}  // namespace

std::vector<Output> golden_outputs(const Job& job) {
  check(job);
  Interpreter interpreter(job);
  std::vector<Output> outputs;
  for (const auto& [value, is_summed] : job.kernel.results) {
    const Type type = type_of(value);
    Output& output = outputs.emplace_back();
    if (!is_summed) output.image = {type, job.images.front().width, job.images.front().height};
    for (const std::int64_t pixel : interpreter.image_of(*value.node())) {
      if (is_summed) output.sum += pixel;
      for (int byte = 0; byte < bytes_of(type) && !is_summed; ++byte)
        output.image.bytes.push_back(static_cast<std::uint8_t>(pixel >> (8 * byte)));
    }
  }
  return outputs;
}

}  // namespace twistor::kernel
