#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "assembler/limits.hpp"
#include "assembler/line_parser.hpp"
#include "isa/names.hpp"
#include "isa/scalar_op.hpp"

namespace twistor::assembly {
namespace {

struct Directive {
  std::string_view name;
  StatementForm form;
  std::string_view closer = {};
  int width = 0;
};

constexpr auto kDirectives = std::to_array<Directive>({
    {".include", StatementForm::kInclude},
    {".macro", StatementForm::kMacro, ".endmacro"},
    {".function", StatementForm::kFunction},
    {".for", StatementForm::kFor, ".endfor"},
    {".if", StatementForm::kIf, ".endif"},
    {".routine", StatementForm::kRoutine, ".endroutine"},
    {".scope", StatementForm::kScope, ".endscope"},
    {".assert", StatementForm::kAssert},
    {".text", StatementForm::kText},
    {".data", StatementForm::kData},
    {".word", StatementForm::kValues, "", 4},
    {".half", StatementForm::kValues, "", 2},
    {".byte", StatementForm::kValues, "", 1},
    {".space", StatementForm::kSpace},
    {".align", StatementForm::kAlign},
    {".scratch", StatementForm::kScratch},
    {".raw", StatementForm::kRaw},
    {".procedure", StatementForm::kProcedure, ".endprocedure"},
    {".scalar", StatementForm::kScalars},
    {".vector", StatementForm::kVectors},
    {".region", StatementForm::kRegion},
    {".barrier", StatementForm::kBarrier},
    {".record", StatementForm::kRecord, ".endrecord"},
    {".parameters", StatementForm::kParameters, ".endparameters"},
    {".signature", StatementForm::kSignature, ".endsignature"},
    {".export", StatementForm::kExport},
    {".stages", StatementForm::kStageNames},
    {".link", StatementForm::kLink},
});

std::vector<std::string_view> parameter_list(LineParser& line) {
  std::vector<std::string_view> names;
  if (line.at_end() || line.peek().text == ")") return names;
  do {
    if (std::ranges::count(names, line.peek().text) != 0) {
      fail(line.peek().where, fmt::format("two parameters are called `{}`", line.peek().text));
    }
    names.push_back(line.new_name());
  } while (line.accept(","));
  return names;
}

// `name` or `name(count)`
Expr declarator(LineParser& line) {
  Expr result{.form = ExprForm::kName, .where = line.peek().where, .name = line.new_name()};
  if (line.accept("(")) {
    result.form = ExprForm::kCall;
    result.operands.push_back(line.expression());
    line.expect(")");
  }
  return result;
}

// `scalar a, b, vector c`: a kind holds until the next.
void read_signature(LineParser& line, Role role, Block& body) {
  bool has_kind = false;
  do {
    const Token& kind = line.peek();
    if (line.accept("scalar") || line.accept("vector")) {
      body.push_back({.form = kind.text == "scalar" ? StatementForm::kScalars : StatementForm::kVectors,
                      .where = kind.where,
                      .role = role});
      has_kind = true;
    }
    if (!has_kind) line.reject("`scalar` or `vector`");
    body.back().operands.push_back(declarator(line));
  } while (line.accept(","));
}

void read_declaration(LineParser& line, Statement& statement) {
  switch (statement.form) {
    case StatementForm::kProcedure:
      statement.name = line.new_name();
      if (line.accept("(") && !line.accept(")")) {
        read_signature(line, Role::kParameter, statement.body);
        line.expect(")");
      }
      if (line.accept("->")) read_signature(line, Role::kResult, statement.body);
      break;
    case StatementForm::kScalars:
    case StatementForm::kVectors:
      do {
        statement.operands.push_back(declarator(line));
      } while (line.accept(","));
      break;
    case StatementForm::kRegion:
    case StatementForm::kScratch:
      statement.name = line.new_name();
      line.expect(",");
      statement.operands.push_back(line.expression());
      if (statement.form == StatementForm::kRegion && line.accept(",")) statement.operands.push_back(line.expression());
      break;
    case StatementForm::kRecord:
    case StatementForm::kParameters:
    case StatementForm::kSignature:
      statement.name = statement.form != StatementForm::kRecord && line.at_end() ? "parameters" : line.new_name();
      break;
    case StatementForm::kExport:
    case StatementForm::kStageNames:
      statement.operands = line.operands();
      break;
    case StatementForm::kLink:
      statement.parameters.push_back(line.new_name());
      line.expect(",");
      statement.name = line.string();
      if (line.accept(",")) statement.operands.push_back(line.expression());
      break;
    default:
      break;
  }
}

Statement read_field(LineParser& line) {
  Statement field{.form = StatementForm::kField, .where = line.peek().where, .parameters = {line.take().text}};
  field.operands.push_back(declarator(line));
  if (line.accept("=")) field.operands.push_back(line.expression());
  return field;
}

Statement read_parameter(LineParser& line) {
  Statement field{.form = StatementForm::kField, .where = line.peek().where, .body = {{}, {}}};
  for (const std::string_view word : {"option", "in", "out", "inout", "work"}) {
    if (field.name.empty() && line.accept(word)) field.name = word;
  }
  field.parameters.push_back(line.take().text);
  Expr& declared = field.operands.emplace_back(declarator(line));
  if (declared.form == ExprForm::kName && line.accept("[")) {
    declared.form = ExprForm::kMemory;
    declared.operands = line.operands();
    line.expect("]");
  }
  if (line.accept("=") || line.accept(",")) field.body[0].operands = line.operands();
  if (line.accept("->")) field.body[1].operands = line.operands();
  return field;
}

void read_arguments(LineParser& line, Statement& statement) {
  switch (statement.form) {
    case StatementForm::kInclude:
      statement.name = line.string();
      break;
    case StatementForm::kMacro:
      statement.name = line.new_name();
      statement.parameters = parameter_list(line);
      break;
    case StatementForm::kFunction:
      statement.name = line.new_name();
      line.expect("(");
      statement.parameters = parameter_list(line);
      line.expect(")");
      line.expect("=");
      statement.operands.push_back(line.operand());
      break;
    case StatementForm::kFor:
      statement.name = line.new_name();
      for (int bound = 0; bound < 2; ++bound) {
        line.expect(",");
        statement.operands.push_back(line.expression());
      }
      break;
    case StatementForm::kRoutine:
      statement.name = line.new_name();
      break;
    case StatementForm::kAssert:
      statement.operands.push_back(line.expression());
      if (line.accept(",")) statement.name = line.string();
      break;
    case StatementForm::kValues:
    case StatementForm::kRaw:
      statement.operands = line.operands();
      break;
    case StatementForm::kIf:
    case StatementForm::kSpace:
    case StatementForm::kAlign:
      statement.operands.push_back(line.expression());
      break;
    default:
      read_declaration(line, statement);
  }
}

Instruction read_instruction(LineParser& line) {
  const std::string_view text = line.peek().text;
  const std::string_view name = text.substr(0, text.find('.'));
  if (!is_name(name)) line.reject("an instruction");
  Instruction result{name, text.substr(name.size()), line.take().where, {}};
  if (line.at_end_of_part()) return result;

  const ScalarInstruction* scalar = find_named(kScalarInstructions, name);
  if (scalar != nullptr && scalar->format == ScalarFormat::kMemory) {
    result.operands.push_back(line.expression());
    line.expect(",");
    result.operands.push_back(line.address());
  } else {
    result.operands = line.operands();
  }
  return result;
}

class FileParser {
 public:
  void read_line(LineParser& line) {
    while (line.peek().type == TokenType::kWord && line.peek(1).text == ":") {
      add({.form = StatementForm::kLabel, .where = line.peek().where, .name = line.new_name()});
      line.take();
    }
    if (line.at_end()) return;
    if (line.peek(1).text == "=") {
      read_constant(line);
    } else if (line.peek().text.starts_with('.')) {
      read_directive(line);
    } else if (is_in(StatementForm::kSignature)) {
      add(read_parameter(line));
    } else if (is_in(StatementForm::kRecord) || is_in(StatementForm::kParameters)) {
      add(read_field(line));
    } else {
      Statement word{.where = line.peek().where};
      do {
        word.parts.push_back(read_instruction(line));
      } while (line.accept("||"));
      add(std::move(word));
    }
    line.expect_end();
  }

  Block finish() {
    if (!open_.empty()) {
      const auto& [directive, statement] = open_.back();
      fail(statement.where, fmt::format("this `{}` has no `{}`", directive->name, directive->closer));
    }
    return std::move(file_);
  }

 private:
  struct OpenBlock {
    const Directive* directive;
    Statement statement;
  };

  [[nodiscard]] bool is_in(StatementForm form) const { return !open_.empty() && open_.back().statement.form == form; }

  void add(Statement statement) {
    Block* block = open_.empty() ? &file_ : &open_.back().statement.body;
    if (!open_.empty() && open_.back().statement.form == StatementForm::kIf) block = &block->back().body;
    block->push_back(std::move(statement));
  }

  void read_constant(LineParser& line) {
    Statement constant{.form = StatementForm::kConstant, .where = line.peek().where};
    constant.name = is_in(StatementForm::kSignature) ? line.take().text : line.new_name();  // a path, to connect it
    line.take();
    constant.operands.push_back(line.operand());
    if (is_in(StatementForm::kSignature) && line.accept("[")) {
      for (const Expr& axis : line.operands()) constant.operands.push_back(axis);
      line.expect("]");
    }
    add(std::move(constant));
  }

  void read_directive(LineParser& line) {
    const Token& token = line.take();
    if (const Directive* directive = find_named(kDirectives, token.text)) {
      Statement statement{.form = directive->form, .where = token.where, .width = directive->width};
      read_arguments(line, statement);
      if (directive->closer.empty()) {
        add(std::move(statement));
      } else {
        open(*directive, std::move(statement));
      }
    } else if (token.text == ".elif" || token.text == ".else") {
      read_branch(token, line);
    } else if (std::ranges::count(kDirectives, token.text, &Directive::closer) != 0) {
      Statement closed = std::move(innermost(token, token.text));
      open_.pop_back();
      add(std::move(closed));
    } else {
      fail(token.where, fmt::format("there is no directive `{}`", token.text));
    }
  }

  void open(const Directive& directive, Statement statement) {
    if (std::ssize(open_) == kMaxWrittenNesting) {
      fail(statement.where, fmt::format("blocks nest more than {} deep", kMaxWrittenNesting));
    }
    if (statement.form == StatementForm::kIf) {
      statement.body.push_back({.form = StatementForm::kBranch, .where = statement.where});
      statement.body.back().operands.swap(statement.operands);
    }
    open_.push_back({&directive, std::move(statement)});
  }

  void read_branch(const Token& token, LineParser& line) {
    Block& branches = innermost(token, ".endif").body;
    if (branches.back().operands.empty()) fail(token.where, fmt::format("`{}` cannot follow `.else`", token.text));
    branches.push_back({.form = StatementForm::kBranch, .where = token.where});
    if (token.text == ".elif") branches.back().operands.push_back(line.expression());
  }

  // The block that `token` continues or ends, which must be one that `closer` ends.
  Statement& innermost(const Token& token, std::string_view closer) {
    if (open_.empty()) fail(token.where, fmt::format("`{}` belongs to no open block", token.text));
    auto& [directive, statement] = open_.back();
    if (directive->closer != closer) {
      fail(token.where, fmt::format("expected `{}` for the `{}` of line {}, but found `{}`", directive->closer,
                                    directive->name, statement.where.line, token.text));
    }
    return statement;
  }

  Block file_;
  std::vector<OpenBlock> open_;
};

}  // namespace

Block parse(const SourceFile& file) {
  FileParser parser;
  for (int number = 1; number <= file.line_count(); ++number) {
    LineParser line(tokenize(file, number));
    parser.read_line(line);
  }
  return parser.finish();
}

}  // namespace twistor::assembly
