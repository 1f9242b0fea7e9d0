// A parsed file. Every string_view points into its SourceFile.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "assembler/source.hpp"
#include "assembler/value.hpp"

namespace twistor::assembly {

// clang-format off
enum class Operator : std::uint8_t {
  kOr, kAnd, kNot,
  kEqual, kUnequal, kLess, kLessEqual, kGreater, kGreaterEqual,
  kBitOr, kBitXor, kBitAnd, kShiftLeft, kShiftRight,
  kAdd, kSubtract, kMultiply, kDivide, kFloorDivide, kModulo,
  kNegate, kInvert,
};
// clang-format on

enum class ExprForm : std::uint8_t {
  kLiteral,      // a reserved word also has its name
  kName,         //
  kCall,         // name(operands...)
  kUnary,        //
  kBinary,       //
  kConditional,  // test, then, else
  kMemory,       // [operand]
  kBoth,         // register:memory
  kDisplaced,    // offset, base; and if it ends as a call of `name` would, that reading as a third operand
};

struct Expr {
  ExprForm form = ExprForm::kLiteral;
  Location where = {};
  std::string_view name = {};
  Operator op = Operator::kOr;
  Value literal = {};
  std::vector<Expr> operands = {};
};

// One part of a word, or the use of a macro.
struct Instruction {
  std::string_view name;
  std::string_view suffixes;  // each with its dot
  Location where;
  std::vector<Expr> operands;
};

enum class StatementForm : std::uint8_t {
  kWord,  // parts
  kLabel,
  kConstant,
  kInclude,
  kMacro,
  kFunction,
  kFor,
  kIf,      // the body is its branches
  kBranch,  // with a condition, unless it is the .else
  kRoutine,
  kScope,
  kAssert,
  kText,
  kData,
  kValues,  // of `width` bytes each
  kSpace,
  kAlign,
  kScratch,
  kRaw,
  kProcedure,  // the body opens with the declarations of its parameters and results
  kScalars,    // operands are names, or calls for groups
  kVectors,
  kRegion,
  kBarrier,
  kRecord,
  kParameters,
  kSignature,
  // parameters has its type; operands its name, as above, and perhaps its value. In a signature, `name` is the word
  // before the type, a buffer's name is a kMemory of its axes, and the body's two hold what follows `=` and `->`.
  kField,
  kExport,
  kStageNames,
  kLink,  // parameters has its name, and operands perhaps its stage
};

enum class Role : std::uint8_t { kLocal, kParameter, kResult };

struct Statement {
  StatementForm form = StatementForm::kWord;
  Location where = {};
  std::string_view name = {};  // or the contents of its string
  int width = 0;
  Role role = Role::kLocal;
  std::vector<std::string_view> parameters = {};
  std::vector<Expr> operands = {};
  std::vector<Instruction> parts = {};
  std::vector<Statement> body = {};
};

using Block = std::vector<Statement>;

// Throws SourceError at the first mistake of syntax.
Block parse(const SourceFile& file);

}  // namespace twistor::assembly
