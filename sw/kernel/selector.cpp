#include "kernel/selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "kernel/chain.hpp"

namespace twistor::kernel {
namespace {

// The suffix that holds where a test does, and the one that holds elsewhere.
struct Condition {
  std::string holds;
  std::string fails;
};

std::string_view alu_name(Operation operation) {
  using enum Operation;
  static const std::map<Operation, std::string_view> names = {{kAdd, "vadd"}, {kSubtract, "vsub"}, {kAnd, "vand"},
                                                              {kOr, "vor"},   {kXor, "vxor"},      {kMin, "vmin"},
                                                              {kMax, "vmax"}};
  return names.contains(operation) ? names.at(operation) : "";
}

class Selector {
 public:
  Selector(const Pipeline& pipeline, int pass) : pipeline_(pipeline), steps_(pipeline.steps), pass_(pass) {}

  Code run() {
    for (const int step : pipeline_.passes[pass_].planes) {
      for (int n = 0; const Digit& digit : digits_of(step))
        code_.store(digit, digit_name(pipeline_, step, n++) + "(0, 0)");
    }
    for (std::size_t result = 0; result < pipeline_.results.size() && pass_ + 1 == pipeline_.passes.count(); ++result) {
      for (int n = 0; const Digit& digit : digits_of(pipeline_.results[result]))
        code_.store(digit, fmt::format("output{}({})", result, n++));
    }
    return std::move(code_);
  }

 private:
  // Whether its one user may take it apart.
  [[nodiscard]] bool is_free(int step) const {
    return !pipeline_.reads(pass_, step) && pipeline_.passes[pass_].uses.at(step) == 1;
  }

  [[nodiscard]] bool is_constant(int step) const { return steps_[step].is(Operation::kConstant); }

  [[nodiscard]] bool are_digits_together(int first, int second) const {
    const Range& a = steps_[first].range();
    const Range& b = steps_[second].range();
    return a.words() == 1 && b.words() == 1 && go_together({a}, {b});
  }

  // Whether the ALU alone can compute it, to 18 bits.
  [[nodiscard]] bool suits_alu(int number) const {
    const Step& step = steps_[number];
    return !alu_name(step.node->operation).empty() && are_digits_together(step.arguments[0], step.arguments[1]) &&
           !(step.is(Operation::kSubtract) && is_constant(step.arguments[0]));
  }

  const Digits& digits_of(int step) {
    if (!digits_.contains(step)) {
      Digits digits = pipeline_.reads(pass_, step) ? read(step) : compute(step);
      digits_[step] = std::move(digits);
    }
    return digits_.at(step);
  }

  [[nodiscard]] Digits read(int number) const {
    const Step& step = steps_[number];
    const int plane = step.is(Operation::kOffset) ? step.arguments[0] : number;
    const Node none;
    const Node& offset = plane == number ? none : *step.node;
    Digits digits;
    for (int n = 0; n < step.range().words(); ++n) {
      digits.push_back({digit_range(step.range(), n), -1,
                        fmt::format("{}({}, {})", digit_name(pipeline_, plane, n), offset.dy, offset.dx)});
    }
    return digits;
  }

  Digits compute(int number) {
    using enum Operation;
    const Step& step = steps_[number];
    const std::vector<int>& of = step.arguments;
    switch (step.node->operation) {
      case kConstant:
        return constant_digits(step.range());
      case kLookup:
        return look_up(step);
      case kAnd:
      case kOr:
      case kXor:
        return digit_by_digit(step);
      case kLess:
      case kEqual:
        return {code_.compute("vsel" + compare(step).fails, {constant_digit(0), constant_digit(1)}, step.range())};
      case kWhere:
        return choose(step, of[1], of[2], [&] { return test(of[0]); });
      case kMin:
      case kMax:
        if (suits_alu(number)) break;
        return choose(step, of[step.is(kMin) ? 0 : 1], of[step.is(kMin) ? 1 : 0],
                      [&] { return is_less(of[0], of[1]); });
      default:
        break;
    }
    Chain chain(code_);
    step.is(kShiftRight) ? add(chain, of[0], 1) : take_apart(chain, number, 1);
    return chain.finish(step.range(), step.is(kShiftRight) ? step.node->number : 0);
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
    is_free(step) && !is_constant(step) ? take_apart(chain, step, weight)
                                        : chain.add(digits_of(step), steps_[step].range(), weight);
  }

  void take_apart(Chain& chain, int number, Integer weight) {
    using enum Operation;
    const Step& step = steps_[number];
    const std::vector<int>& of = step.arguments;
    if (step.is(kSame)) {
      add(chain, of[0], weight);
    } else if (step.is(kAdd) || step.is(kSubtract)) {
      add(chain, of[0], weight);
      add(chain, of[1], step.is(kAdd) ? weight : -weight);
    } else if (step.is(kMultiply) && (is_constant(of[0]) || is_constant(of[1]))) {
      const std::size_t constant = is_constant(of[0]) ? 0 : 1;
      add(chain, of[1 - constant], weight * steps_[of[constant]].range().low);
    } else if (step.is(kMultiply) && (weight == 1 || weight == -1 || weight == 2)) {
      add_product(chain, step, weight);
    } else if (suits_alu(number)) {
      chain.add(alu_result(step), step.range(), weight);
    } else {
      chain.add(digits_of(number), step.range(), weight);
    }
  }

  void add_product(Chain& chain, const Step& step, Integer weight) {
    const auto fuses = [&](int factor) { return weight == 1 && is_free(factor) && suits_alu(factor); };
    int x = step.arguments[0];
    int multiplier = step.arguments[1];
    if (!fuses(x) && (fuses(multiplier) || pipeline_.reads(pass_, multiplier))) std::swap(x, multiplier);
    std::vector<AluResult> number;
    if (fuses(x)) number.push_back(alu_result(steps_[x]));
    for (const Digit& digit : fuses(x) ? Digits{} : digits_of(x)) number.push_back({digit});
    chain.add_product(number, digits_of(multiplier), step.range(), weight);
  }

  AluResult alu_result(const Step& step) {
    Digit a = digits_of(step.arguments[0]).front();
    Digit b = digits_of(step.arguments[1]).front();
    if (a.is_constant() && !step.is(Operation::kSubtract)) std::swap(a, b);
    return {b, std::string(alu_name(step.node->operation)), a.is_constant() ? code_.in_register(a) : a};
  }

  // With copies of its sign, or cut short.
  Digits resized(int step, int words) {
    Digits digits = digits_of(step);
    const Digit top = digits.back();
    const Range sign = {top.range.low >> 16, top.range.high >> 16};
    if (std::ssize(digits) < words) {
      digits.resize(static_cast<std::size_t>(words),
                    sign.low == sign.high ? constant_digit(sign.low) : code_.compute("vpassb.h", {{}, top}, sign));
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

  Digits digit_by_digit(const Step& step) {
    const int words = step.range().words();
    Digits first = resized(step.arguments[0], words);
    Digits second = resized(step.arguments[1], words);
    for (std::size_t n = 0; n < first.size(); ++n) {
      if (should_swap(first[n], second[n])) std::swap(first[n], second[n]);
      first[n] = code_.compute(std::string(alu_name(step.node->operation)), {as_operand_a(first[n]), second[n]},
                               digit_range(step.range(), static_cast<int>(n)));
    }
    return first;
  }

  template <typename Test>
  Digits choose(const Step& step, int if_true, int if_false, Test make_test) {
    const int words = step.range().words();
    Digits first = resized(if_true, words);
    Digits second = resized(if_false, words);
    const Condition condition = make_test();
    for (std::size_t n = 0; n < first.size(); ++n) {
      const bool swaps = should_swap(first[n], second[n]);
      if (swaps) std::swap(first[n], second[n]);
      first[n] = code_.compute("vsel" + (swaps ? condition.fails : condition.holds),
                               {as_operand_a(first[n]), second[n]}, digit_range(step.range(), static_cast<int>(n)));
    }
    return first;
  }

  // A comparison is made again for each use, which takes no longer than testing its result.
  Condition test(int number) {
    const Step& step = steps_[number];
    const bool compares = step.is(Operation::kLess) || step.is(Operation::kEqual);
    return compares && !pipeline_.reads(pass_, number) ? compare(step) : is_nonzero(digits_of(number));
  }

  Condition compare(const Step& step) {
    const int a = step.arguments[0];
    const int b = step.arguments[1];
    if (step.is(Operation::kLess)) return is_less(a, b);
    are_digits_together(a, b) ? void(compare_digits(a, b)) : void(is_nonzero(difference(a, b)));
    return {".eq", ".ne"};
  }

  Condition is_less(int a, int b) {
    if (are_digits_together(a, b)) return compare_digits(a, b) ? Condition{".gt", ".le"} : Condition{".lt", ".ge"};
    code_.run("vcmp", {{}, difference(a, b).back()});
    return {".gt", ".le"};
  }

  // Returns whether they changed places.
  bool compare_digits(int first, int second) {
    Digit a = digits_of(first).front();
    Digit b = digits_of(second).front();
    const bool swaps = should_swap(a, b);
    if (swaps) std::swap(a, b);
    code_.run(a.is_unsigned() || b.is_unsigned() ? "vcmp.u" : "vcmp", {as_operand_a(a), b});
    return swaps;
  }

  Condition is_nonzero(const Digits& digits) {
    for (const Digit& digit : digits) code_.run(&digit == &digits.front() ? "vcmp" : "ors", {{}, digit});
    return {".ne", ".eq"};
  }

  Digits difference(int a, int b) {
    const Range& x = steps_[a].range();
    const Range& y = steps_[b].range();
    Chain chain(code_);
    chain.add(digits_of(a), x, 1);
    chain.add(digits_of(b), y, -1);
    return chain.finish({std::min<Integer>(x.low - y.high, -1), x.high - y.low});
  }

  Digits look_up(const Step& step) {
    const int index = step.arguments[0];
    const Range& places = steps_[index].range();
    Digits digits;
    for (int n = 0; n < step.range().words(); ++n) {
      const Integer start = step.table_start + n * std::ssize(step.node->table);
      Chain chain(code_);
      chain.add(digits_of(index), places, 1);
      chain.add_constant(start);
      code_.run("lut", {chain.finish({start + places.low, start + places.high}).front()});
      digits.push_back(code_.compute("cdpe", {}, digit_range(step.range(), n)));
    }
    return digits;
  }

  const Pipeline& pipeline_;
  const Table<Step>& steps_;
  int pass_;
  Code code_;
  std::map<int, Digits> digits_;
};

}  // namespace

Code select_instructions(const Pipeline& pipeline, int pass) { return Selector(pipeline, pass).run(); }

std::string digit_name(const Pipeline& pipeline, int step, int digit) {
  const std::string& name = pipeline.planes.at(step).name;
  return pipeline.steps[step].range().words() == 1 ? name : fmt::format("{}_word{}", name, digit);
}

}  // namespace twistor::kernel
