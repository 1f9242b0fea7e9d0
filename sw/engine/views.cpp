#include "engine/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "device/usage_error.hpp"
#include "engine/numbers.hpp"

namespace twistor::engine {
namespace {

// One PE's value in one of the device's models.
using Cell = std::function<std::string(const IssDevice& model, std::size_t pe)>;

std::string number_text(std::uint16_t word, bool is_unsigned) {
  return std::to_string(is_unsigned ? int{word} : int{static_cast<std::int16_t>(word)});
}

std::string cell_text(const CheckedDevice& device, const Cell& cell, std::size_t pe) {
  return device.defined([&](const IssDevice& model) { return cell(model, pe); }).value_or("?");
}

std::string acc_cell(const IssDevice& model, std::size_t pe) { return std::to_string(model.run().array().acc(pe)); }

std::string flags_cell(const IssDevice& model, std::size_t pe) {
  const iss::PeArray& array = model.run().array();
  return {array.less(pe) ? 'L' : '-', array.greater(pe) ? 'G' : '-'};
}

Cell rr_cell(bool is_unsigned) {
  return [=](const IssDevice& model, std::size_t pe) { return number_text(model.run().array().rr()[pe], is_unsigned); };
}

Cell register_cell(int number, bool is_unsigned) {
  return [=](const IssDevice& model, std::size_t pe) {
    return number_text(model.run().array().reg(number)[pe], is_unsigned);
  };
}

std::string grid(const CheckedDevice& device, const std::string& name, const std::string& when, const Cell& cell) {
  const Geometry& geometry = device.model().geometry();
  std::vector<std::string> cells(static_cast<std::size_t>(geometry.pes()));
  std::size_t width = 0;
  for (std::size_t pe = 0; pe < cells.size(); ++pe) {
    cells[pe] = cell_text(device, cell, pe);
    width = std::max(width, cells[pe].size());
  }
  std::string text = fmt::format("{} {}:\n", name, when);
  for (std::size_t pe = 0; pe < cells.size(); ++pe) {
    text += fmt::format("  {:>{}}{}", cells[pe], width,
                        (pe + 1) % static_cast<std::size_t>(geometry.side) == 0 ? "\n" : "");
  }
  return text;
}

View grid_view(const std::string& name, const Cell& cell) {
  return [=](const CheckedDevice& device, const std::string& when) { return grid(device, name, when, cell); };
}

std::string word_text(std::optional<std::uint32_t> word, bool is_unsigned = false) {
  if (!word) return "?";
  return is_unsigned ? std::to_string(*word) : std::to_string(static_cast<std::int32_t>(*word));
}

std::optional<std::uint32_t> scalar_value(const CheckedDevice& device, int number) {
  return device.defined([=](const IssDevice& model) { return model.scalar_register(number); });
}

std::string scalar_name(int number) {
  return fmt::format("${}", kScalarRegisterNames.at(static_cast<std::size_t>(number)));
}

// The dollar is optional, since a shell wants it quoted.
std::optional<int> scalar_number(const std::string& name) {
  for (int number = 0; number < kRegisters; ++number) {
    if (name == scalar_name(number) || '$' + name == scalar_name(number) || name == fmt::format("${}", number)) {
      return number;
    }
  }
  return {};
}

std::string all_scalars(const CheckedDevice& device, const std::string& when) {
  constexpr int kInLine = 4;
  std::string text = fmt::format("scalars {}:\n", when);
  for (int number = 0; number < kRegisters; ++number) {
    text += fmt::format("  {:<5}{:>12}{}", scalar_name(number), word_text(scalar_value(device, number)),
                        (number + 1) % kInLine == 0 ? "\n" : "  ");
  }
  return text + fmt::format("  {:<5}{:>12}    {:<5}{:>12}\n", "hi",
                            word_text(device.defined([](const IssDevice& model) { return model.run().cu().hi(); })),
                            "lo",
                            word_text(device.defined([](const IssDevice& model) { return model.run().cu().lo(); })));
}

// Takes ":COUNT" off the text.
int take_count(std::string& text, int most) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return 1;
  const auto count = static_cast<int>(parse_integer(text.substr(colon + 1), 1, most));
  text.resize(colon);
  return count;
}

// The inside of [12], [$s1 - 3] or [s1:4].
View local_view(const Geometry& geometry, std::string text, bool is_unsigned) {
  std::erase(text, ' ');
  const int count = take_count(text, geometry.local_words);
  const std::size_t sign = std::min(text.find_first_of("+-"), text.size());
  const std::optional<int> base = scalar_number(text.substr(0, sign));
  if (base) text.erase(0, sign);
  if (text.starts_with('+')) text.erase(0, 1);
  const auto offset = static_cast<std::uint32_t>(
      base && text.empty() ? 0 : parse_integer(text, -geometry.local_words, geometry.local_words - 1));
  return [=](const CheckedDevice& device, const std::string& when) {
    const std::optional<std::uint32_t> start = scalar_value(device, base.value_or(0));
    if (!start) return fmt::format("{} {}: ?\n", scalar_name(base.value_or(0)), when);
    std::string grids;
    for (int n = 0; n < count; ++n) {
      const auto address =
          static_cast<int>(device.model().memories().wrap(*start + offset + static_cast<std::uint32_t>(n)));
      grids += grid(device, fmt::format("[{}]", address), when, [=](const IssDevice& model, std::size_t pe) {
        return number_text(model.local_word(static_cast<int>(pe), address), is_unsigned);
      });
    }
    return grids;
  };
}

View data_view(const Program& program, std::string label, bool is_unsigned) {
  const std::uint32_t start = program.data_labels.at(label.substr(0, label.find(':')));
  const int room = (program.geometry.data_bytes - static_cast<int>(start)) / 4;
  const auto count = static_cast<std::uint32_t>(std::min(take_count(label, room), room));
  return [=](const CheckedDevice& device, const std::string& when) {
    std::string text = fmt::format("{} {}:", label, when);
    for (std::uint32_t n = 0; n < count; ++n) {
      const auto word = device.defined([=](const IssDevice& model) { return model.data_word(start + 4 * n); });
      text += ' ' + word_text(word, is_unsigned);
    }
    return text + '\n';
  };
}

View scalar_view(const std::string& name, int number, bool is_unsigned) {
  return [=](const CheckedDevice& device, const std::string& when) {
    return fmt::format("{} {}: {}\n", name, when, word_text(scalar_value(device, number), is_unsigned));
  };
}

// Those that registers hold as the next word begins.
std::vector<NamedValue> live_values(const Program& program, const CheckedDevice& device) {
  const std::size_t word = device.model().run().cu().pc() / kWordBytes;
  std::map<std::tuple<bool, std::string, int>, NamedValue> live;
  for (const NamedValue& value : program.values) {
    if (value.first <= word && word < value.end) live[{value.is_vector, value.name, value.reg}] = value;
  }
  std::vector<NamedValue> sorted;
  sorted.reserve(live.size());
  for (const auto& entry : live) sorted.push_back(entry.second);
  return sorted;
}

std::string register_name(bool is_vector, int number) {
  return is_vector ? fmt::format("v{}", number) : scalar_name(number);
}

// A group's name stands for all of its members.
bool is_called(const NamedValue& value, const std::string& name) {
  return value.name == name || value.name.starts_with(name + '(');
}

// An empty name stands for all. Where passes of a loop overlap, several registers may hold one name.
View named_view(const Program& program, const std::string& name, bool is_unsigned) {
  return [&program, name, is_unsigned](const CheckedDevice& device, const std::string& when) {
    std::string text;
    for (const NamedValue& value : live_values(program, device)) {
      if (!name.empty() && !is_called(value, name)) continue;
      const std::string title = fmt::format("{} ({})", value.name, register_name(value.is_vector, value.reg));
      text += value.is_vector ? grid(device, title, when, register_cell(value.reg, is_unsigned))
                              : scalar_view(title, value.reg, is_unsigned)(device, when);
    }
    return text.empty() ? fmt::format("{} {}: in no register\n", name.empty() ? "values" : name, when) : text;
  };
}

// As "dx (v3)", or "v3" if it holds no named value.
std::string titled_register(const std::vector<NamedValue>& live, bool is_vector, int number) {
  std::vector<std::string> names;
  for (const NamedValue& value : live) {
    if (value.is_vector == is_vector && value.reg == number) names.push_back(value.name);
  }
  const std::string plain = register_name(is_vector, number);
  return names.empty() ? plain : fmt::format("{} ({})", fmt::join(names, ", "), plain);
}

std::string values_line(const std::string& name, const std::string& values) {
  return fmt::format("{:16}{} ={}\n", "", name, values);
}

std::string array_values(const CheckedDevice& device, const std::vector<NamedValue>& live, const iss::ArrayPart& op,
                         std::span<const std::size_t> pes) {
  std::string text;
  const auto add = [&](const std::string& name, const Cell& cell) {
    std::string values;
    for (const std::size_t pe : pes) values += ' ' + cell_text(device, cell, pe);
    text += values_line(name, values);
  };
  const Cell result = [&](const IssDevice& model, std::size_t pe) {
    const iss::PeArray& array = model.run().array();
    return array.wrote(pe) ? number_text(array.d()[pe], op.is_unsigned || op.saturate == Saturate::kUnsigned) : ".";
  };
  if (op.d_reg != 0) add(titled_register(live, true, op.d_reg), result);
  if (op.store && op.d_index == 0) add(fmt::format("[{}]", device.model().run().array().store_address(0)), result);
  if (op.store && op.d_index != 0) {
    add("address",
        [](const IssDevice& model, std::size_t pe) { return std::to_string(model.run().array().store_address(pe)); });
    add("[address]", result);
  }
  if (op.tree != Tree::kNone) add("terms", result);
  if (op.kind == Kind::kCompute && text.empty()) add("acc", acc_cell);
  if (op.flags != Flags::kKeep) add("flags", flags_cell);
  if (op.route != Route::kNone) add("rr", rr_cell(false));
  return text;
}

}  // namespace

View make_view(const Program& program, const std::string& what) {
  const bool is_unsigned = what.ends_with(".u");
  const std::string name = what.substr(0, what.size() - (is_unsigned ? 2 : 0));
  if (std::ranges::any_of(program.values, [&](const NamedValue& value) { return is_called(value, name); })) {
    return named_view(program, name, is_unsigned);
  }
  if (name == "values") return named_view(program, "", is_unsigned);
  if (what == "acc") return grid_view(name, acc_cell);
  if (what == "flags") return grid_view(name, flags_cell);
  if (what == "scalars") return all_scalars;
  if (name == "rr") return grid_view(name, rr_cell(is_unsigned));
  for (int number = 0; number < kRegisters; ++number) {
    if (name == fmt::format("v{}", number)) return grid_view(name, register_cell(number, is_unsigned));
  }
  if (name.starts_with('[') && name.ends_with(']')) {
    return local_view(program.geometry, name.substr(1, name.size() - 2), is_unsigned);
  }
  if (program.data_labels.contains(name.substr(0, name.find(':')))) return data_view(program, name, is_unsigned);
  if (const std::optional<int> number = scalar_number(name))
    return scalar_view(scalar_name(*number), *number, is_unsigned);
  throw UsageError(fmt::format(
      "\"{}\" is not like v3, v3.u, rr, acc, flags, $t0, scalars or [$s1+3], and is no name of the program", what));
}

std::string written_values(const Program& program, const CheckedDevice& device, const iss::DecodedWord& word,
                           std::span<const std::size_t> pes) {
  const std::vector<NamedValue> live = live_values(program, device);
  std::string text = array_values(device, live, word.array, pes);
  const iss::ScalarPart& scalar = word.scalar;
  if (scalar.destination != 0) {
    text += values_line(titled_register(live, false, scalar.destination),
                        ' ' + word_text(scalar_value(device, scalar.destination)));
  } else if (scalar.op == ScalarOp::kSw || scalar.op == ScalarOp::kSh || scalar.op == ScalarOp::kSb) {
    const auto address =
        device.model().scalar_register(scalar.rs) + static_cast<std::uint32_t>(signed_immediate(scalar.bits));
    text += values_line(fmt::format("data {:#x}", address), ' ' + word_text(scalar_value(device, scalar.rt)));
  }
  return text;
}

}  // namespace twistor::engine
