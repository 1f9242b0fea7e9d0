#include "random_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <vector>

namespace twistor::test {
namespace {

// Values that last, and those that a run of instructions makes for itself. Plain assembly has a register for each.
constexpr int kLasting = 4;
constexpr int kPassing = 8;
constexpr int kScalars = 3;
constexpr int kPointers = 2;

class SourceWriter {
 public:
  explicit SourceWriter(std::uint32_t seed) : random_(seed) {}

  RandomSource write() {
    declare();
    both(".procedure main", "");
    initialise();
    for (int count = 2 + below(3); count > 0; --count) statement(0);
    report();
    both(".endprocedure\n.procedure helper", "halt\nhelper:");
    can_call_ = false;
    statement(1);
    both(".endprocedure", "jr $ra\nnop");
    both(
        ".function bumped(n) = bump(n)\n.procedure bump(scalar by) -> scalar r\n" + bump("by", "r") + "\n.endprocedure",
        "");
    return source_;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::string one_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string label() { return fmt::format("label{}", ++labels_); }

  void both(const std::string& in_procedure, const std::string& in_plain) {
    source_.procedures += in_procedure + '\n';
    source_.plain += in_plain + '\n';
  }
  void line(const std::string& text) { both(text, text); }

  void declare() {
    both(fmt::format(".vector x({}), t({})\n.scalar s({}), p({}), words", kLasting, kPassing, kScalars, kPointers),
         fmt::format(".function x(n) = v(1 + n)\n.function t(n) = v({} + n)\nwords = $a0\n"
                     ".function s(n) = n == 0 ? $t0 : n == 1 ? $t1 : $t2\n.function p(n) = n == 0 ? $s1 : $s2",
                     1 + kLasting));
    line(fmt::format(".data\ndata: .space {}\n.text", kRandomDataBytes));
  }

  void initialise() {
    line(fmt::format("li p(0), 0\nli s(0), {}", kRandomLocalWords));
    both("repeat s(0)", "loop s(0), filled");
    line("vadd.mul [p(0)], id, p(0), 12345\nlutwrite p(0), s(0)\naddiu p(0), p(0), 1\naddiu s(0), s(0), 77");
    both("end", "filled:");
    for (int n = 0; n < kLasting; ++n) line(fmt::format("vadd.mul x({}), id, {}, {}", n, below(99), below(9999)));
    for (int n = 0; n < kScalars; ++n) line(fmt::format("li s({}), {}", n, below(9999)));
    line("li p(1), 100\nli words, data + 64\nvcmp x(0), x(1)\nroute x(2)");
  }

  void report() {
    for (int n = 0; n < kLasting; ++n) line(fmt::format("vmov [{}], x({})", n, n));
    if (below(2) == 0) line("vsel.lt [4], x(0), rr");
    for (int n = 0; n < kScalars; ++n) line(fmt::format("sw s({}), data + {}", n, 4 * n));
    line("sw p(0), data + 12\nsw p(1), data + 16");
    const auto set = [&](std::string_view name, std::string_view value) {
      line(fmt::format("li s(0), {}\ndmaset {}, s(0)", value, name));
    };
    set("LENGTH", "PES * LOCAL_WORDS");
    set("ROWS", "1");
    set("RUN", "1");
    line("dmastore $zero, $zero");
    set("LENGTH", std::to_string(kRandomDataBytes / 2));
    line("li s(1), 2 * PES * LOCAL_WORDS\nli s(2), data\ndmastore.c s(1), s(2)");
  }

  void statement(int depth) {
    const int kind = below(depth < 2 ? 8 : 5);
    const std::string start = label();
    const std::string end = label();
    if (kind == 0) {
      instructions(1 + below(40));
    } else if (kind < 5) {
      hardware_loop(end);
    } else if (kind == 5) {
      both(depth == 0 ? "if.rare s(0) < s(1)" : "if s(0) < s(1)",
           fmt::format("slt $at, s(0), s(1)\nbeqz $at, {}\nnop", start));
      statement(depth + 1);
      both("else", fmt::format("b {}\nnop\n{}:", end, start));
      statement(depth + 1);
      both("end", end + ":");
    } else if (kind == 6) {
      const std::string counter = depth == 0 ? "$k0" : can_call_ ? "$k1" : "$gp";
      both("repeat 2", fmt::format("li {}, 2\n{}:", counter, start));
      statement(depth + 1);
      both("if.rare s(2) < 0\nexit\nend", fmt::format("bltz s(2), {}\nnop", end));
      both("end", fmt::format("addiu {0}, {0}, -1\nbnez {0}, {1}\nnop\n{2}:", counter, start, end));
    } else if (can_call_) {
      both("call helper", "jal helper\nnop");
    }
    instructions(below(4));
    if (const int extra = below(8); extra < 3)
      extra == 0 ? counted_loop() : extra == 1 ? early_exit() : call_in_operand();
  }

  // Changes every scalar that may stand beside its call.
  static std::string bump(const std::string& by, const std::string& result) {
    return fmt::format(
        "addu s(0), s(0), {0}\nsubu s(1), s(1), {0}\nxor s(2), s(2), {0}\naddiu p(0), p(0), 3\n"
        "andi {1}, s(0), 127",
        by, result);
  }

  // In plain assembly, $v1 and $s3 keep what stood to the left of the call, and $v0 is its result.
  void call_in_operand() {
    const std::string end = label();
    const std::vector<std::pair<std::string, std::string>> forms = {
        {"subu s(0), {s}, {call}", "subu s(0), $v1, $v0"},
        {"subu s(0), {call}, {s}", "subu s(0), $v0, {s}"},
        {"set s(1), {s} - {call}", "subu s(1), $v1, $v0"},
        {"sb {s}, data + 64 + {call}", "sb $v1, data + 64($v0)"},
        {"if p(0) < ({call} & 0) + p(0)\nset s(2), 5\nend",
         "slt $at, $s3, p(0)\nbeqz $at, {end}\nnop\nli s(2), 5\n{end}:"},
        {"for i, p(0), ({call} & 0) + p(0)\naddu s(2), s(2), i\nend",
         "addu s(2), s(2), $s3\naddu s(2), s(2), $s3\naddu s(2), s(2), $s3\naddiu s(2), s(2), 3"},
        {"vadd.mul x(0), [p(0)], {call}, {s}", "vadd.mul x(0), [$s3], $v0, {s}"},
        {"vadd.mul [p(0) + 1], x(1), {s}, {call}", "vadd.mul [$s3 + 1], x(1), $v1, $v0"},
        {"vmov x(1), [p(0) + {call}]", "addu $s3, $s3, $v0\nvmov x(1), [$s3]"},
        {"route [p(0)] || vadd x(2), x(1), {call}", "route [$s3] || vadd x(2), x(1), $v0"},
    };
    const auto& [in_procedure, in_plain] = forms[random_() % forms.size()];
    const std::string left = scalar();
    const int by = 1 + below(99);
    const std::string call = fmt::format("{}({})", one_of({"bump", "bumped"}), by);
    const auto filled = [&](const std::string& form) {
      return fmt::format(fmt::runtime(form), fmt::arg("s", left), fmt::arg("call", call), fmt::arg("end", end));
    };
    both(filled(in_procedure), fmt::format("move $v1, {}\nmove $s3, p(0)\nli $v0, {}\n{}\n{}", left, by,
                                           bump("$v0", "$v0"), filled(in_plain)));
  }

  // A few passes, anywhere in the range of scalars. The plain form is told their number.
  void counted_loop() {
    const auto anywhere = [&] { return std::int64_t{below(1 << 16) - (1 << 15)} * (1 << 16) + below(1 << 16); };
    const std::int64_t from = below(3) == 0 ? 0 : anywhere();
    const std::int64_t step = below(2) == 0 ? std::int64_t{1} << below(31) : 1 + below(INT32_MAX);
    const std::int64_t near = std::min<std::int64_t>(from + below(6) * step + below(2), INT32_MAX);
    const std::int64_t to = below(4) == 0 ? std::min(anywhere(), near) : near;
    std::string bounds;
    both(".scope\n.scalar bound(3)", "");
    for (int n = 0; const std::int64_t number : {from, to, step}) {
      both(fmt::format("set bound({}), {}", n, number), "");
      bounds += below(2) == 0 ? fmt::format(", {}", number) : fmt::format(", bound({})", n);
      ++n;
    }
    const std::string end = label();
    const std::int64_t passes = std::max<std::int64_t>(to - from + step - 1, 0) / step;
    both("for i" + bounds, fmt::format("li $v0, {}\nli $v1, {}\nli $at, {}\nloop $at, {}", from, step, passes, end));
    both("xor s(1), s(1), i\nset bound(2), 1", "xor s(1), s(1), $v0\naddu $v0, $v0, $v1");
    line("addiu s(1), s(1), 1");
    both("end\n.endscope", end + ":");
  }

  void early_exit() {
    const std::string end = label();
    both("do", "");
    instructions(below(3));
    both("if s(1) & 1\nexit\nend", fmt::format("andi $at, s(1), 1\nbnez $at, {}\nnop", end));
    instructions(1 + below(3));
    both("end", end + ":");
  }

  void hardware_loop(const std::string& end) {
    const int count = below(24);
    const int least = below(2) * below(4);
    if (below(2) == 0) {
      both(fmt::format("repeat {}", count), fmt::format("li $at, {}\nloop $at, {}", count, end));
    } else {
      both(fmt::format("repeat (s(1) & 15) + {0}, {0}", least),
           fmt::format("andi $at, s(1), 15\naddiu $at, $at, {}\nloop $at, {}", least, end));
    }
    // Passes that share little are those that get to overlap.
    sharing_ = one_of({"some", "none", "none"}) == "some";
    instructions(1 + below(below(2) == 0 ? 6 : 16));
    if (!sharing_) line(fmt::format("vmov [p(0) + {}], {}\naddiu p(0), p(0), 1", 40 + below(3), vector()));
    sharing_ = true;
    both("end", end + ":");
  }

  void instructions(int count) {
    written_ = 0;
    has_flags_ = has_routed_ = sharing_;
    while (count-- > 0) {
      if (below(50) == 0) both(".barrier", "");
      const int kind = below(20);
      kind < 11 ? compute() : kind < 15 ? compare_or_route() : kind < 16 ? add_up() : scalar_instruction();
    }
  }

  std::string scalar() { return fmt::format("s({})", below(kScalars)); }

  std::string vector() {
    if (written_ > 0 && below(4) != 0)
      return fmt::format("t({})", (written_ - 1 - below(std::min(written_, 3))) % kPassing);
    return fmt::format("x({})", below(kLasting));
  }

  std::string memory(bool indexed) {
    const std::string base = sharing_ ? one_of({"0", "p(0)", "p(0)", "p(1)"}) : "p(0)";
    return fmt::format("[{} + {} + {}]", base, below(4), indexed && sharing_ && below(4) == 0 ? vector() : "0");
  }

  std::string operand_a() { return below(3) == 0 ? memory(false) : vector(); }

  std::string operand_b() {
    const int kind = below(8);
    if (kind == 0 && has_routed_) return one_of({"rr", "left", "down"});
    return kind < 3 ? memory(true) : kind == 3 ? scalar() : kind == 4 ? std::to_string(below(999)) : vector();
  }

  // What was written before may be written under a condition, which goes onto the instruction's name.
  std::string destination(std::string& name) {
    const int kind = below(sharing_ ? 8 : 30);
    if (kind > 2) return fmt::format("t({})", written_++ % kPassing);
    if (has_flags_) name += one_of({"", ".lt", ".ge"});
    return kind == 0 ? memory(true) : kind == 1 ? vector() : "x(0)";
  }

  void compute() {
    const int terms = below(3) == 0 ? 2 + below(4) : 1;
    for (int term = 0; term < terms; ++term) {
      std::string name = one_of({"vadd", "vsub", "vxor", "vmax", "vslt", "vbytes", "vabsd"});
      const bool takes_c = name != "vbytes" && name != "vabsd";
      name += term == 0 ? ".mul" : below(8) == 0 ? ".mcc" : ".mac";
      const std::string a = operand_a();
      const std::string b = operand_b();
      const std::string c = takes_c ? ", " + one_of({"1", "3", scalar(), vector()}) : "";
      const std::string result = term + 1 == terms || below(6) == 0 ? destination(name) : "acc";
      line(fmt::format("{} {}, {}, {}{}", name, result, a, b, c));
      if (below(8) == 0) below(2) == 0 ? scalar_instruction() : compare_or_route();
    }
  }

  void compare_or_route() {
    if (below(2) == 0) {
      const std::string a = operand_a();
      line(fmt::format("{} {}, {}", has_flags_ ? one_of({"vcmp", "ands", "ors"}) : "vcmp", a, operand_b()));
      has_flags_ = true;
    } else {
      const std::string name = one_of({"route", "route", "lut"});
      line(fmt::format("{} {}", name, operand_b()));
      has_routed_ = true;
    }
  }

  void add_up() {
    line(fmt::format("vmov sum, {}", vector()));
    if (below(2) == 0) compute();
    line(fmt::format("pop {}", scalar()));
  }

  void scalar_instruction() {
    const std::string pointer = fmt::format("p({})", below(kPointers));
    const std::string result = scalar();
    const std::string other = scalar();
    const int offset = below(6);
    line(one_of(
        {fmt::format("addiu {0}, {0}, {1}", pointer, offset - 2), fmt::format("addiu {0}, {0}, {1}", result, offset),
         fmt::format("addu {0}, {0}, {1}", sharing_ ? pointer : result, other),
         fmt::format("xor {0}, {0}, {1}", result, pointer), fmt::format("mult {0}, {1}\nmflo {0}", result, other),
         fmt::format("lbu {}, {}(words)", result, offset), fmt::format("sh {}, {}(words)", result, 2 * offset),
         fmt::format("sb {}, data + {}", result, 64 + offset),
         fmt::format("addiu words, words, 2\nlh {}, 0(words)\nsb {}, 1(words)\naddiu words, words, -2", result, other),
         fmt::format("lutwrite {}, {}", result, other)}));
  }

  std::minstd_rand random_;
  RandomSource source_;
  int labels_ = 0;
  int written_ = 0;
  bool can_call_ = true;
  bool sharing_ = true;
  bool has_flags_ = true;
  bool has_routed_ = true;
};

}  // namespace

RandomSource random_source(std::uint32_t seed) { return SourceWriter(seed).write(); }

}  // namespace twistor::test
