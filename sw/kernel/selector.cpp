// Chooses the instructions of a pass.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "kernel/chain.hpp"
#include "kernel/tiling.hpp"

namespace twistor::kernel {
namespace {

std::optional<Alu> alu_of(Operation operation) {
  using enum Operation;
  static const std::map<Operation, Alu> alus = {
      {kAdd, Alu::kAdd}, {kSubtract, Alu::kSubtract}, {kAnd, Alu::kAnd},
      {kOr, Alu::kOr},   {kXor, Alu::kXor},           {kMin, Alu::kMin},
      {kMax, Alu::kMax}, {kLess, Alu::kLess},         {kDistance, Alu::kDistance}};
  return alus.contains(operation) ? std::optional(alus.at(operation)) : std::nullopt;
}

Opcode select(Comparison condition) { return {.alu = Alu::kSelect, .condition = condition}; }

constexpr Range kAnyWord = {0, 0xffff};
constexpr Range kSignedWord = {-0x8000, 0x7fff};

class Selector {
 public:
  Selector(const Sweep& sweep, int pass, Multipliers multipliers)
      : sweep_(sweep), steps_(sweep.steps()), pass_(pass), code_(multipliers) {}

  Code run() {
    // All is read before anything is stored, as a state's next value takes its place.
    std::vector<std::pair<Digit, std::string>> stores;
    for (auto [to, value, word] : sweep_.passes[pass_].stores) {
      for (const Digit& digit : digits_of(value)) stores.emplace_back(code_.in_register(digit), in_plane(to, word++));
    }
    for (int sink = 0; sink < sweep_.sinks.count() && pass_ + 1 == sweep_.passes.count(); ++sink) {
      int word = 0;
      for (const int step : sweep_.sinks[sink].values) {
        for (const Digit& digit : digits_of(step))
          stores.emplace_back(code_.in_register(digit), fmt::format("output{}({})", sink + 1, word++));
      }
    }
    for (const auto& [digit, place] : stores) code_.store(digit, place);
    if (sweep_.loop_around(pass_) >= 0) code_.spare_stores();
    return std::move(code_);
  }

 private:
  [[nodiscard]] std::string in_plane(const Access& at, int digit) const {
    return fmt::format("{}({}, {})", sweep_.planes.at(at.plane).digit_name(digit, at.counter), at.dy, at.dx);
  }

  [[nodiscard]] bool is_in_memory(int step) const { return sweep_.access(pass_, step) || sweep_.is_given(step); }

  // Whether its one user may take it apart.
  [[nodiscard]] bool is_free(int step) const { return !is_in_memory(step) && sweep_.passes[pass_].uses.at(step) == 1; }

  [[nodiscard]] bool is_constant(int step) const { return steps_[step].is(Operation::kConstant); }

  [[nodiscard]] bool are_digits_together(int first, int second) const {
    return steps_[first].range().goes_with(steps_[second].range());
  }

  // Whether the ALU alone can compute it, to 18 bits.
  [[nodiscard]] bool suits_alu(int number) const {
    const Step& step = steps_[number];
    return alu_of(step.node->operation) && are_digits_together(step.arguments[0], step.arguments[1]) &&
           !(step.is(Operation::kSubtract) && is_constant(step.arguments[0]));
  }

  const Digits& digits_of(int step) {
    if (!digits_.contains(step)) {
      Digits digits = is_in_memory(step) ? read(step) : compute(step);
      digits_[step] = std::move(digits);
    }
    return digits_.at(step);
  }

  Digits read(int number) {
    const Step& step = steps_[number];
    Digits digits;
    for (int n = 0; n < step.range().words(); ++n) {
      std::string& place = digits.emplace_back(Digit{digit_range(step.range(), n)}).place;
      if (const std::optional<Access> from = sweep_.access(pass_, number)) {
        place = in_plane(*from, n);
      } else if (step.shape().is_scalar()) {
        place = fmt::format("[scalars + {}]", sweep_.scalars.at(number) + n);
      } else {
        const auto [load, word] = sweep_.passes[pass_].landed.at(number);
        place = fmt::format("loaded{}({})", load + 1, (word + n) / sweep_.loads[load].packing);
        if (sweep_.loads[load].packing > 1) return {byte_of({kAnyWord, -1, place}, word % 2, step.range())};
      }
    }
    return digits;
  }

  Digit byte_of(const Digit& word, int byte, const Range& range) {
    return byte == 0 ? code_.compute({Alu::kAnd}, {word, constant_digit(0xff)}, range)
                     : code_.compute({.alu = Alu::kPassB, .bits = Bits::kMiddle}, {{}, word}, range);
  }

  Digits compute(int number) {
    using enum Operation;
    const Step& step = steps_[number];
    const std::vector<int>& of = step.arguments;
    switch (step.node->operation) {
      case kConstant:
        return constant_digits(step.range());
      case kLookup:
        return look_up(number, of[0]);
      case kGather:
        return sweep_.table_starts.contains(number) ? look_up(number, of[kPlaceX]) : fetch(number);
      case kCoordinate:
        return {code_.in_register({step.range(), -1, step.node->number == 0 ? "pixel_y" : "pixel_x"})};
      case kState:
        return {code_.in_register({step.range(), -1, fmt::format("round{}", number)})};
      case kAnd:
        if (is_constant(of[1]) && steps_[of[1]].range().low == kAnyWord.high) return {low_digit(of[0], step.range())};
        [[fallthrough]];
      case kOr:
      case kXor:
        return digit_by_digit(step, of[0], of[1], [&] { return Opcode{alu_of(step.node->operation).value_or(Alu{})}; });
      case kLess:
      case kEqual:
        if (suits_alu(number)) break;
        return {code_.compute(select(opposite(compare(step))), {constant_digit(0), constant_digit(1)}, step.range())};
      case kWhere:
        return digit_by_digit(step, of[1], of[2], [&] { return select(test(of[0])); });
      case kMin:
      case kMax:
        if (suits_alu(number)) break;
        if (is_wide_clip(step)) return {clipped(step)};
        return digit_by_digit(step, of[step.is(kMin) ? 0 : 1], of[step.is(kMin) ? 1 : 0],
                              [&] { return select(is_less(of[0], of[1])); });
      default:
        break;
    }
    Chain chain(code_);
    step.is(kShiftRight) ? add(chain, of[0], 1) : take_apart(chain, number, 1);
    return chain.finish(step.range(), step.is(kShiftRight) ? static_cast<int>(step.node->number) : 0);
  }

  [[nodiscard]] bool is_wide_clip(const Step& step) const {
    const Step& inner = steps_[step.arguments[0]];
    return step.is(Operation::kMin) && inner.is(Operation::kMax) && is_free(step.arguments[0]) &&
           is_constant(step.arguments[1]) && is_constant(inner.arguments[1]) && kSignedWord.contains(step.range());
  }

  // Saturation takes it to one word, from the top down.
  Digit clipped(const Step& step) {
    const Digits& digits = digits_of(steps_[step.arguments[0]].arguments[0]);
    Digit value = digits.size() > 1 ? digits.back() : constant_digit(0);
    for (std::size_t n = std::max<std::size_t>(digits.size() - 1, 1); n-- > 0;) {
      code_.compute({Alu::kPassB}, {{}, digits[n]}, {});
      value = code_.compute({Alu::kPassB, Start::kAccumulate, Bits::kSaturated}, {{}, value, constant_digit(0x10000)},
                            kSignedWord);
    }
    const auto [low, high] = step.range();
    if (low > kSignedWord.low) value = code_.compute({Alu::kMax}, {value, constant_digit(low)}, kSignedWord);
    if (high < kSignedWord.high) value = code_.compute({Alu::kMin}, {value, constant_digit(high)}, kSignedWord);
    return {step.range(), value.temporary};
  }

  // A sum need not carry beyond it.
  Digit low_digit(int step, const Range& range) {
    Chain chain(code_);
    add(chain, step, 1);
    return chain.finish(range).front();
  }

  static Digits constant_digits(const Range& value) {
    Digits digits;
    for (int n = 0; n < value.words(); ++n) {
      const Integer rest = value.low >> (16 * n);
      digits.push_back(constant_digit(n + 1 < value.words() ? rest & 0xffff : rest));
    }
    return digits;
  }

  void add(Chain& chain, int step, Integer weight) {
    const std::vector<int>& of = steps_[step].arguments;
    if (is_free(step) && !is_constant(step)) {
      take_apart(chain, step, weight);
    } else if (!is_in_memory(step) && steps_[step].is(Operation::kMultiply) &&
               std::ranges::any_of(of, [&](int each) { return is_constant(each); })) {
      // Each user scales it for nothing.
      const auto [factor, value] = is_constant(of[0]) ? std::pair(of[0], of[1]) : std::pair(of[1], of[0]);
      chain.add(digits_of(value), steps_[value].range(), weight * steps_[factor].range().low);
    } else {
      chain.add(digits_of(step), steps_[step].range(), weight);
    }
  }

  void take_apart(Chain& chain, int number, Integer weight) {
    using enum Operation;
    const Step& step = steps_[number];
    const std::vector<int>& of = step.arguments;
    if (step.is(kSame) || step.is(kBorder)) {
      add(chain, of[0], weight);
    } else if (step.is(kAdd) || step.is(kSubtract)) {
      add(chain, of[0], weight);
      add(chain, of[1], step.is(kAdd) ? weight : -weight);
    } else if (step.is(kMultiply) && (is_constant(of[0]) || is_constant(of[1]))) {
      const std::size_t constant = is_constant(of[0]) ? 0 : 1;
      add(chain, of[1 - constant], weight * steps_[of[constant]].range().low);
    } else if (step.is(kMultiply) && (weight == 1 || weight == -1 || weight == 2)) {
      add_product(chain, step, weight);
    } else if (suits_alu(number) && (weight == 1 || !step.is(kDistance))) {
      chain.add(alu_result(step), step.range(), weight);
    } else {
      chain.add(digits_of(number), step.range(), weight);
    }
  }

  void add_product(Chain& chain, const Step& step, Integer weight) {
    const auto fuses = [&](int factor) {
      return weight == 1 && is_free(factor) && suits_alu(factor) && !steps_[factor].is(Operation::kDistance);
    };
    int x = step.arguments[0];
    int multiplier = step.arguments[1];
    if (!fuses(x) && (fuses(multiplier) || is_in_memory(multiplier))) std::swap(x, multiplier);
    std::vector<AluResult> number;
    if (fuses(x)) number.push_back(alu_result(steps_[x]));
    for (const Digit& digit : fuses(x) ? Digits{} : digits_of(x)) number.push_back({digit});
    chain.add_product(number, digits_of(multiplier), step.range(), weight);
  }

  AluResult alu_result(const Step& step) {
    Digit a = digits_of(step.arguments[0]).front();
    Digit b = digits_of(step.arguments[1]).front();
    if (a.is_constant() && !step.is(Operation::kSubtract) && !step.is(Operation::kLess)) std::swap(a, b);
    return {b, alu_of(step.node->operation).value_or(Alu{}), as_operand_a(a)};
  }

  // With copies of its sign, or cut short.
  Digits resized(int step, int words) {
    Digits digits = digits_of(step);
    const Digit top = digits.back();
    const Range sign = {top.range.low >> 16, top.range.high >> 16};
    if (std::ssize(digits) < words) {
      digits.resize(static_cast<std::size_t>(words),
                    sign.low == sign.high ? constant_digit(sign.low)
                                          : code_.compute({.alu = Alu::kPassB, .bits = Bits::kHigh}, {{}, top}, sign));
    }
    digits.resize(static_cast<std::size_t>(words));
    return digits;
  }

  // For an instruction whose operands may change places: a constant must be b, and memory is better there.
  static bool should_swap(const Digit& a, const Digit& b) {
    return a.is_constant() ? !a.is_zero() : b.is_zero() || (!a.place.empty() && b.temporary >= 0);
  }

  Digit as_operand_a(const Digit& digit) {
    return digit.is_constant() && !digit.is_zero() ? code_.in_register(digit) : digit;
  }

  // The opcode is made after the operands, since a selection's test sets the flags.
  Digits digit_by_digit(const Step& step, int a, int b, auto make_opcode) {
    const int words = step.range().words();
    Digits first = resized(a, words);
    Digits second = resized(b, words);
    const Opcode opcode = make_opcode();
    for (std::size_t n = 0; n < first.size(); ++n) {
      const bool swaps = should_swap(first[n], second[n]);
      if (swaps) std::swap(first[n], second[n]);
      first[n] = code_.compute(swaps && opcode.alu == Alu::kSelect ? select(opposite(opcode.condition)) : opcode,
                               {as_operand_a(first[n]), second[n]}, digit_range(step.range(), static_cast<int>(n)));
    }
    return first;
  }

  // A comparison is made again for each use, which takes no longer than testing its result.
  Comparison test(int number) {
    const Step& step = steps_[number];
    const bool compares = step.is(Operation::kLess) || step.is(Operation::kEqual);
    return compares && !is_in_memory(number) ? compare(step) : is_nonzero(digits_of(number));
  }

  Comparison compare(const Step& step) {
    const int a = step.arguments[0];
    const int b = step.arguments[1];
    if (step.is(Operation::kLess)) return is_less(a, b);
    are_digits_together(a, b) ? void(compare_digits(a, b)) : void(is_nonzero(difference(a, b)));
    return Comparison::kEqual;
  }

  Comparison is_less(int a, int b) {
    if (are_digits_together(a, b)) return compare_digits(a, b) ? Comparison::kGreater : Comparison::kLess;
    code_.run({Alu::kCompare}, {{}, difference(a, b).back()});
    return Comparison::kGreater;
  }

  // Returns whether they changed places.
  bool compare_digits(int first, int second) {
    Digit a = digits_of(first).front();
    Digit b = digits_of(second).front();
    const bool swaps = should_swap(a, b);
    if (swaps) std::swap(a, b);
    code_.run({Alu::kCompare}, {as_operand_a(a), b});
    return swaps;
  }

  Comparison is_nonzero(const Digits& digits) {
    for (const Digit& digit : digits)
      code_.run({&digit == &digits.front() ? Alu::kCompare : Alu::kCompareOr}, {{}, digit});
    return Comparison::kUnequal;
  }

  Digits difference(int a, int b) {
    const Range& x = steps_[a].range();
    const Range& y = steps_[b].range();
    Chain chain(code_);
    chain.add(digits_of(a), x, 1);
    chain.add(digits_of(b), y, -1);
    return chain.finish({std::min<Integer>(x.low - y.high, -1), x.high - y.low});
  }

  Digits look_up(int number, int index) {
    const Step& step = steps_[number];
    const Range& places = steps_[index].range();
    Digits digits;
    for (int n = 0; n < step.range().words(); ++n) {
      const Integer start = sweep_.table_starts.at(number) + n * sweep_.table_length(number);
      Chain chain(code_);
      chain.add(digits_of(index), places, 1);
      chain.add_constant(start);
      code_.run({Alu::kLookUp}, {chain.finish({start + places.low, start + places.high}).front()});
      digits.push_back(code_.compute({Alu::kCapture}, {}, digit_range(step.range(), n)));
    }
    return digits;
  }

  // A window's plane gives each pixel the address of the source's first pixel, modulo 65536, and the pitch of its rows.
  const Digits& row_in(const Window& window, int y) {
    Digits& row = rows_[{window.plane, y}];
    if (!row.empty()) return row;
    Chain chain(code_);
    chain.add(Digits{{kAnyWord, -1, in_plane({window.plane}, 0)}}, kAnyWord, 1);
    chain.add_product({{digits_of(y).front()}}, {{kAnyWord, -1, in_plane({window.plane}, 1)}},
                      {0, steps_[y].range().high * kAnyWord.high}, 1);
    return row = chain.finish(kAnyWord);
  }

  // A pixel beyond the image has any place, which must not reach what a transfer is writing. In sweeps with loops, a
  // third word is 0 there.
  Digit index_in(const Window& window, int y, int x) {
    const Plane& plane = sweep_.planes.at(window.plane);
    const int words = sweep_.home(window.source).pixel_words();
    if (sweep_.has_loops && words == 1) {
      Digits operands = {code_.in_register(row_in(window, y).front()), digits_of(x).front()};
      operands.push_back(code_.as_multiplier({{0, 1}, -1, in_plane({window.plane}, 2)}));
      return code_.compute({Alu::kAdd, Start::kMultiply}, operands, kAnyWord);
    }
    Chain chain(code_);
    chain.add(row_in(window, y), kAnyWord, 1);
    chain.add(digits_of(x), steps_[x].range(), words);
    const Digit index = as_operand_a(chain.finish(kAnyWord).front());
    return code_.compute({Alu::kMin}, {index, {kAnyWord, -1, plane.name + "_last"}}, kAnyWord);
  }

  Digits fetch(int number) {
    const Step& step = steps_[number];
    const Window& window = sweep_.windows[sweep_.window_of.at(number)];
    const Place& source = sweep_.home(step.arguments[kSource]);
    const std::string& name = sweep_.planes.at(window.plane).name;
    const Digit index = index_in(window, step.arguments[kPlaceY], step.arguments[kPlaceX]);
    Digits digits;
    for (int n = 0; n < step.range().words(); ++n) {
      const Digit start = {{}, -1, fmt::format("{}_boxes + {}", name, source.first_word() + n)};
      digits.push_back(code_.compute({Alu::kFetch}, {start, index}, digit_range(step.range(), n)));
    }
    return digits;
  }

  const Sweep& sweep_;
  const Table<Step>& steps_;
  int pass_;
  Code code_;
  std::map<int, Digits> digits_;
  std::map<std::pair<int, int>, Digits> rows_;
};

}  // namespace

Code select_instructions(const Sweep& sweep, int pass) {
  for (const Multipliers multipliers : {Multipliers::kKept, Multipliers::kLoaded}) {
    Code code = Selector(sweep, pass, multipliers).run();
    if (!code.has_too_many_multipliers()) return code;
  }
  return Selector(sweep, pass, Multipliers::kCopied).run();
}

}  // namespace twistor::kernel
