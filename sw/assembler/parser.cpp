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
  std::string_view syntax = {};  // see read_arguments()
  std::string_view closer = {};
  int width = 0;
};

constexpr auto kDirectives = std::to_array<Directive>({
    {".include", StatementForm::kInclude, "STRING"},
    {".macro", StatementForm::kMacro, "NAME PARAMETERS", ".endmacro"},
    {".function", StatementForm::kFunction, "NAME ( PARAMETERS ) = OPERAND"},
    {".for", StatementForm::kFor, "NAME , VALUE , VALUE", ".endfor"},
    {".if", StatementForm::kIf, "VALUE", ".endif"},
    {".routine", StatementForm::kRoutine, "NAME", ".endroutine"},
    {".scope", StatementForm::kScope, "", ".endscope"},
    {".assert", StatementForm::kAssert, "VALUE ,? STRING"},
    {".text", StatementForm::kText},
    {".data", StatementForm::kData},
    {".word", StatementForm::kValues, "OPERANDS", "", 4},
    {".half", StatementForm::kValues, "OPERANDS", "", 2},
    {".byte", StatementForm::kValues, "OPERANDS", "", 1},
    {".space", StatementForm::kSpace, "VALUE"},
    {".align", StatementForm::kAlign, "VALUE"},
    {".scratch", StatementForm::kScratch, "NAME , VALUE"},
    {".raw", StatementForm::kRaw, "OPERANDS"},
    {".procedure", StatementForm::kProcedure, "NAME SIGNATURE", ".endprocedure"},
    {".scalar", StatementForm::kScalars, "DECLARATORS"},
    {".vector", StatementForm::kVectors, "DECLARATORS"},
    {".region", StatementForm::kRegion, "NAME , VALUE ,? VALUE"},
    {".barrier", StatementForm::kBarrier},
    {".record", StatementForm::kRecord, "NAME", ".endrecord"},
    {".parameters", StatementForm::kParameters, "NAME?", ".endparameters"},
    {".signature", StatementForm::kSignature, "NAME?", ".endsignature"},
    {".export", StatementForm::kExport, "OPERANDS"},
    {".stages", StatementForm::kStageNames, "OPERANDS"},
    {".link", StatementForm::kLink, "PARAMETER , STRING ,? VALUE"},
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

std::vector<Expr> declarators(LineParser& line) {
  std::vector<Expr> all{declarator(line)};
  while (line.accept(",")) all.push_back(declarator(line));
  return all;
}

// `scalar a, b, vector c`: a kind holds until the next.
void read_values(LineParser& line, Role role, Block& body) {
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

// `(scalar a) -> vector b`, of which either half may be missing.
void read_signature(LineParser& line, Block& body) {
  if (line.accept("(") && !line.accept(")")) {
    read_values(line, Role::kParameter, body);
    line.expect(")");
  }
  if (line.accept("->")) read_values(line, Role::kResult, body);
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

void read_part(LineParser& line, std::string_view word, Statement& statement) {
  if (word == "NAME") statement.name = line.new_name();
  if (word == "NAME?") statement.name = line.at_end() ? "parameters" : line.new_name();
  if (word == "STRING") statement.name = line.string();
  if (word == "PARAMETER") statement.parameters = {line.new_name()};
  if (word == "PARAMETERS") statement.parameters = parameter_list(line);
  if (word == "VALUE") statement.operands.push_back(line.expression());
  if (word == "OPERAND") statement.operands.push_back(line.operand());
  if (word == "OPERANDS") statement.operands = line.operands();
  if (word == "DECLARATORS") statement.operands = declarators(line);
  if (word == "SIGNATURE") read_signature(line, statement.body);
}

// A word of the syntax in capitals is a part of the statement, and a sign must stand as it is. The line may end before
// a `,?`.
void read_arguments(LineParser& line, std::string_view syntax, Statement& statement) {
  for (const std::string_view word : split(syntax, ' ')) {
    if (word == ",?" && !line.accept(",")) return;
    word.size() == 1 ? line.expect(word) : read_part(line, word, statement);
  }
}

Instruction read_instruction(LineParser& line) {
  const std::string_view text = line.peek().text;
  const std::string_view name = text.substr(0, text.find('.'));
  if (!is_name(name)) line.reject("an instruction");
  Instruction result{name, text.substr(name.size()), line.take().where, {}};
  if (line.at_end_of_part()) return result;

  const ScalarInstruction* scalar = find_named(kScalarInstructions, name);
  if (scalar != nullptr && scalar->operands.has(ScalarOperand::kAddress)) {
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
      read_arguments(line, directive->syntax, statement);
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
