// One walk over the source: expands it, defines its names and emits its words and data.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string_view>

#include "assembler/diagnostics.hpp"
#include "assembler/evaluator.hpp"
#include "assembler/loader.hpp"
#include "assembler/output.hpp"
#include "assembler/symbols.hpp"

namespace twistor::assembly {

bool is_predefined_constant(std::string_view name);

class Pass {
 public:
  Pass(const Geometry& geometry, Loader& loader, Symbols& symbols, Budget& budget);

  // Goes on after an error, so that the names below it are defined for the next pass.
  void run(const Block& source);

  [[nodiscard]] const ErrorLog& errors() const { return errors_; }
  [[nodiscard]] const Output& output() const { return output_; }

 private:
  struct Context {
    Scope* scope = nullptr;
    const Frame* frame = nullptr;
    std::string_view routine = {};
    int depth = 0;
    int include_depth = 0;

    [[nodiscard]] Origin origin(const Statement& statement) const { return {&statement, frame, routine}; }
  };

  // Logs the error if `work` throws one.
  template <typename Work>
  void attempt(const Context& context, Work work, bool skips_code = false);

  Operand evaluate(const Expr& expr, const Context& context) { return evaluator_.evaluate(expr, *context.scope); }
  std::optional<Value> try_evaluate(const Expr& expr, const Context& context, std::string_view defining = {});
  Context nested(const Statement& opener, Context context);
  Context scoped(const Statement& opener, const Context& context, std::int64_t round = 0);
  Context framed(const Statement& opener, Context context, std::int64_t round = 0);

  void run_block(const Block& block, const Context& context);
  void run_statement(const Statement& statement, const Context& context);
  void define_label(const Statement& statement, const Context& context);
  void define_callable(const Statement& statement, const Context& context);
  void run_include(const Statement& statement, const Context& context);
  void run_for(const Statement& statement, const Context& context);
  void run_if(const Statement& statement, const Context& context);
  void run_routine(const Statement& statement, const Context& context);
  void check_assertion(const Statement& statement, const Context& context);
  void run_macro(const Statement& statement, const Instruction& use, const Context& context);
  void run_word(const Statement& statement, const Context& context);
  void emit_raw(const Statement& statement, const Context& context);
  void emit_values(const Statement& statement, const Context& context);
  void emit_filler(const Statement& statement, const Context& context);

  Geometry geometry_;
  Loader& loader_;
  Symbols& symbols_;
  Budget& budget_;
  Evaluator evaluator_;
  Output output_;
  ErrorLog errors_;
  std::deque<Frame> frames_;
  std::set<const Block*> included_;
};

}  // namespace twistor::assembly
