// One walk over the source: expands it, defines its names and emits its words and data.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "assembler/assembler.hpp"
#include "assembler/diagnostics.hpp"
#include "assembler/encoder.hpp"
#include "assembler/evaluator.hpp"
#include "assembler/interface.hpp"
#include "assembler/loader.hpp"
#include "assembler/output.hpp"
#include "assembler/part.hpp"
#include "assembler/procedures.hpp"
#include "assembler/symbols.hpp"

namespace twistor::assembly {

bool is_predefined_constant(std::string_view name);

// Whether, inside a procedure, this line is `if`, `call` or the like.
bool is_keyword(const Statement& statement);

std::string comment_beside(const Statement& statement);

class Pass {
 public:
  // The sizes are those that the pass before has found.
  Pass(const AssemblerOptions& options, Loader& loader, Symbols& symbols, Budget& budget, std::size_t compiled_words,
       std::uint32_t& scratch_start);

  // Goes on after an error, so that the names below it are defined for the next pass.
  void run(const Block& source);

  // For the last pass. Throws AssemblyError.
  void throw_any_error() const;

  Output& output() { return output_; }
  [[nodiscard]] const Procedures& procedures() const { return procedures_; }
  [[nodiscard]] const Interface& interface() const { return interface_; }

  // For the last pass.
  SourceInfo source_info(const compiler::Compiled& compiled);

 private:
  using Statements = std::span<const Statement>;

  // The source that was asked for, or one that it links.
  struct Unit {
    Scope* scope = nullptr;
    std::string path = {};  // of its names, as "sift."
    std::set<const Block*> included = {};
    std::optional<std::int64_t> stage = {};  // that all of it counts under
    std::uint32_t own_scratch = 0;           // where the scratch of those that it links may start
    std::uint32_t all_scratch = 0;           // and where theirs ends
  };

  // Where `next` or `exit` goes.
  struct Goal {
    compiler::Label label;
    bool is_used = false;
  };

  struct Context {
    Scope* scope = nullptr;
    Unit* unit = nullptr;
    Goal* next = nullptr;
    Goal* exit = nullptr;
    const Frame* frame = nullptr;
    std::string_view routine = {};
    int depth = 0;
    int include_depth = 0;

    [[nodiscard]] bool is_outermost() const { return scope == unit->scope; }
    [[nodiscard]] Origin origin(const Statement& statement) const { return {&statement, frame, routine}; }
  };

  // Logs the error if `work` throws one.
  template <typename Work>
  void attempt(const Context& context, Work work, bool skips_code = false) {
    try {
      work();
    } catch (const SourceError& error) {
      errors_.record(error, context.frame, evaluator_.unwind(), skips_code);
    }
  }

  Operand evaluate(const Expr& expr, const Context& context) { return evaluator_.evaluate(expr, *context.scope); }
  std::optional<Value> try_evaluate(const Expr& expr, const Context& context, std::string_view defining = {});
  Stages stages(const Context& context) { return {output_.stages(), context.unit->stage}; }
  Context nested(const Statement& opener, Context context);
  Context scoped(const Statement& opener, const Context& context, std::int64_t round = 0);
  Context framed(const Statement& opener, Context context, std::int64_t round = 0);

  void run_block(Statements block, const Context& context);
  void run_scope(Statements block, const Context& context);
  void run_statement(const Statement& statement, const Context& context);
  void define_label(const Statement& statement, const Context& context);
  void export_label(std::string_view name, std::uint32_t address, Location where, const Context& context);
  void define_constant(const Statement& statement, const Context& context);
  void define_callable(const Statement& statement, const Context& context);
  void run_include(const Statement& statement, const Context& context);
  void run_link(const Statement& statement, const Context& context);
  void run_for(const Statement& statement, const Context& context);
  void run_if(const Statement& statement, const Context& context);
  void run_routine(const Statement& statement, const Context& context);
  void check_assertion(const Statement& statement, const Context& context);
  void run_macro(const Statement& statement, const Instruction& use, const Context& context);
  void run_word(const Statement& statement, const Context& context);
  void emit_raw(const Statement& statement, const Context& context);
  void emit_values(const Statement& statement, const Context& context);
  void emit_filler(const Statement& statement, const Context& context);
  void declare_scratch(const Statement& statement, const Context& context);
  void place_scratch(const Context& context);

  // pass_interface.cpp
  void run_record(const Statement& statement, const Context& context);
  void add_field(const Statement& statement, const Context& context, const Context& members, Layout& layout,
                 bool is_placed);
  void add_parameter(const Statement& line, const Context& context, const Context& members, Layout& layout);
  void run_export(const Statement& statement, const Context& context);

  // pass_signature.cpp
  Parameter* named_parameter(const Expr& name, const Context& context);
  bool has_parameter(const Expr& expr, const Context& context);
  Formula formula(const Expr& expr, const Context& context);
  bool declare_parameter(const Statement& line, const Context& context);
  void define_parameter(const Statement& line, const Context& context);
  void connect_buffer(const Statement& line, Parameter& buffer, const Context& context);
  void require(const Formula& condition, const std::string& message);
  void connect(const Statement& line, const Context& context);
  void add_check(const Statement& line, const Context& context);
  void complete_signature();

  // pass_procedures.cpp
  void run_procedure(const Statement& statement, const Context& context);
  void declare_values(const Statement& statement, const Context& context);
  void declare_region(const Statement& statement, const Context& context);
  void lower_barrier(const Statement& statement);
  void lower_word(const std::vector<Part>& parts, const Context& context);
  void lower_call(const Part& part, const Context& context);
  void lower_set(const Part& part);

  // pass_names.cpp
  void add_names(const Scope& scope, const std::string& path, const std::string& routine);
  void add_name(const std::string& name, const std::string& routine, const Value& value);

  // pass_structures.cpp
  std::size_t run_keyword(Statements block, const Context& context);  // returns the statements that it took
  void run_simple_keyword(const Statement& statement, const Context& context);
  void run_branches(const std::vector<Statements>& arms, const Context& context);
  void run_conditional_loop(Statements body, const Statement& closer, const Context& context);
  void run_once(Statements body, const Context& context);
  void run_counted_loop(Statements body, const Context& context);
  void branch_if(const Expr& condition, bool holds, compiler::Label label, const Context& context);
  void test(const Statement& statement, bool holds, compiler::Label label, const Context& context);
  Part keyword_part(const Statement& statement, const Context& context);
  compiler::Builder& builder() { return lowering_->builder(); }

  const AssemblerOptions& options_;
  Loader& loader_;
  Symbols& symbols_;
  Budget& budget_;
  std::uint32_t& scratch_start_;
  std::optional<Origin> last_scratch_;
  Evaluator evaluator_;
  Output output_;
  ErrorLog errors_;
  std::deque<Frame> frames_;
  std::deque<Unit> units_;
  Procedures procedures_;
  std::optional<Lowering> lowering_;  // inside a procedure
  Interface interface_;
  SourceInfo info_;
  std::vector<std::pair<const Statement*, Context>> signature_blocks_;
  std::set<std::string> connected_;  // the linked programs' values that the signature has given theirs

  // For the errors of code that can never run.
  std::optional<Origin> own_procedure_;  // the first that is in no include
  std::optional<Origin> unlabelled_word_;
  bool has_text_label_ = false;
};

}  // namespace twistor::assembly
