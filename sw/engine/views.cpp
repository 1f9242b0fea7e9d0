#include "engine/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <tuple>

#include "device/usage_error.hpp"
#include "engine/numbers.hpp"
#include "isa/names.hpp"
#include "isa/source_info.hpp"
#include "isa/transformed.hpp"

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

View scalar_view(const std::string& name, int number, bool is_unsigned) {
  return [=](const CheckedDevice& device, const std::string& when) {
    return fmt::format("{} {}: {}\n", name, when, word_text(scalar_value(device, number), is_unsigned));
  };
}

std::size_t next_word(const CheckedDevice& device) { return device.model().run().cu().pc() / kWordBytes; }

// Those that registers hold as the next word begins.
std::vector<NamedValue> live_values(const Program& program, const CheckedDevice& device) {
  const std::size_t word = next_word(device);
  std::map<std::tuple<bool, std::string, int>, NamedValue> live;
  for (const NamedValue& value : program.values) {
    if (value.first <= word && word < value.end) live[{value.is_vector, value.name, value.reg}] = value;
  }
  return transformed(live, [](const auto& entry) { return entry.second; });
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

// Of the numbers with this name: the running procedure's own, or else the one outside all procedures, or else any.
const NamedNumber* find_number(const Program& program, const std::string& name, std::size_t word = SIZE_MAX) {
  if (program.source == nullptr) return nullptr;
  const NamedNumber* found = nullptr;
  for (const NamedNumber& number : program.source->numbers) {
    if (number.name != name) continue;
    if (word < program.lines.size() && number.routine == program.lines[word].routine) return &number;
    if (found == nullptr || number.routine.empty()) found = &number;
  }
  return found;
}

bool is_scalar_name(const Program& program, const std::string& name) {
  return std::ranges::any_of(program.values,
                             [&](const NamedValue& value) { return !value.is_vector && value.name == name; });
}

// One term of an address. Empty if it is undefined, or in no register.
std::optional<std::uint32_t> term_value(const Program& program, const CheckedDevice& device, const std::string& term) {
  for (const NamedValue& value : live_values(program, device)) {
    if (!value.is_vector && value.name == term) return scalar_value(device, value.reg);
  }
  if (const NamedNumber* number = find_number(program, term, next_word(device))) {
    const auto base = number->base.empty() ? 0 : term_value(program, device, number->base);
    return base ? std::optional(*base + static_cast<std::uint32_t>(std::llround(number->number))) : std::nullopt;
  }
  if (is_scalar_name(program, term)) return {};
  const std::optional<int> reg = scalar_number(term);
  return reg ? scalar_value(device, *reg) : static_cast<std::uint32_t>(parse_integer(term, 0, INT32_MAX));
}

// The inside of [12], [$s1 - 3] or [samples + row:4].
View local_view(const Program& program, std::string text, bool is_unsigned) {
  std::erase(text, ' ');
  const bool has_count = text.find(':') != std::string::npos;
  const int count = take_count(text, program.geometry.local_words);
  std::vector<std::pair<std::string, bool>> terms;  // and whether it is subtracted
  for (std::size_t start = text.starts_with('-') ? 1 : 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of("+-", start), text.size());
    const std::string& term =
        terms.emplace_back(text.substr(start, end - start), start > 0 && text[start - 1] == '-').first;
    if (find_number(program, term) != nullptr || is_scalar_name(program, term) || scalar_number(term)) continue;
    if (is_name(term)) throw UsageError(fmt::format("\"{}\" is no scalar, constant or region of the program", term));
    parse_integer(term, 0, program.geometry.local_words);
  }
  return [=, &program](const CheckedDevice& device, const std::string& when) {
    std::uint32_t start = 0;
    for (const auto& [term, is_subtracted] : terms) {
      const std::optional<std::uint32_t> value = term_value(program, device, term);
      if (!value) return fmt::format("{} {}: ?\n", term, when);
      start += is_subtracted ? -*value : *value;
    }
    const NamedNumber* region = has_count ? nullptr : find_number(program, text, next_word(device));
    std::string grids;
    for (int n = 0; n < std::max(count, region == nullptr ? 0 : region->words); ++n) {
      const std::size_t address = device.model().memories().wrap(start + static_cast<std::uint32_t>(n));
      grids += grid(device, fmt::format("[{}]", address), when, [=](const IssDevice& model, std::size_t pe) {
        return number_text(model.memories().word(address, pe), is_unsigned);
      });
    }
    return grids;
  };
}

View constant_view(const Program& program, const std::string& name) {
  return [&program, name](const CheckedDevice& device, const std::string& when) {
    return fmt::format("{} {}: {}\n", name, when, find_number(program, name, next_word(device))->number);
  };
}

std::string datum_text(const CheckedDevice& device, const NamedDatum& datum, int index) {
  const auto bits = device.defined([&](const IssDevice& model) {
    std::uint64_t all = 0;
    const auto bytes = static_cast<std::size_t>(datum.bytes);
    std::memcpy(&all, &model.memories().data[datum.address + static_cast<std::size_t>(index) * bytes], bytes);
    return all;
  });
  const int unused = 64 - 8 * datum.bytes;
  if (!bits) return "?";
  return datum.is_signed ? std::to_string(static_cast<std::int64_t>(*bits << unused) >> unused) : std::to_string(*bits);
}

View data_view(const std::vector<NamedDatum>& data) {
  return [data](const CheckedDevice& device, const std::string& when) {
    std::string text;
    for (const NamedDatum& datum : data) {
      text += fmt::format("{} {}:", datum.name, when);
      for (int index = 0; index < datum.count; ++index) text += ' ' + datum_text(device, datum, index);
      text += '\n';
    }
    return text;
  };
}

// The words from a data label on.
NamedDatum labelled_words(const Program& program, std::string label, bool is_unsigned) {
  const std::uint32_t start = program.data_labels.at(label.substr(0, label.find(':')));
  const int room = (program.geometry.data_bytes - static_cast<int>(start)) / 4;
  const int count = std::min(take_count(label, room), room);
  return {label, "", start, 4, count, !is_unsigned};
}

// A parameter, or all of a record of them.
std::vector<NamedDatum> parameters_called(const Program& program, const std::string& name) {
  std::vector<NamedDatum> data = program.source != nullptr ? program.source->data : std::vector<NamedDatum>{};
  std::erase_if(data, [&](const NamedDatum& datum) { return datum.name != name && datum.record != name; });
  return data;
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
  const bool is_unsigned = what.ends_with(".u") && find_number(program, what) == nullptr;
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
    return local_view(program, name.substr(1, name.size() - 2), is_unsigned);
  }
  if (const std::vector<NamedDatum> data = parameters_called(program, what); !data.empty()) return data_view(data);
  if (program.data_labels.contains(name.substr(0, name.find(':'))))
    return data_view({labelled_words(program, name, is_unsigned)});
  if (const std::optional<int> number = scalar_number(name))
    return scalar_view(scalar_name(*number), *number, is_unsigned);
  if (const NamedNumber* number = find_number(program, name.substr(0, name.find(':')))) {
    return number->is_address ? local_view(program, name, is_unsigned) : constant_view(program, number->name);
  }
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
  } else if (effects_of(scalar.op).stores) {
    const auto address =
        device.model().scalar_register(scalar.rs) + static_cast<std::uint32_t>(signed_immediate(scalar.bits));
    text += values_line(fmt::format("data {:#x}", address), ' ' + word_text(scalar_value(device, scalar.rt)));
  }
  return text;
}

}  // namespace twistor::engine
