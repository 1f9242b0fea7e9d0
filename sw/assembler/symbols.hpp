// Names and their scopes. Both outlive a pass, which is how a name can be used before its definition:
// until this pass defines it, it has the value that the pass before gave it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "assembler/limits.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// A value, a function and a macro may share a name.
enum class NameSpace : std::uint8_t { kValue, kFunction, kMacro };

struct Scope;

struct Symbol {
  std::optional<Value> value;            // empty if the definition has an error
  const Statement* statement = nullptr;  // null if predefined
  const Scope* scope = nullptr;
  int pass = 0;
  const Scope* members = nullptr;  // of a record or a linked program
};

struct Scope {
  const Scope* parent = nullptr;
  std::map<std::pair<NameSpace, std::string_view>, Symbol> symbols = {};
  std::map<std::pair<const Statement*, std::int64_t>, Scope*> children = {};
};

class Symbols {
 public:
  struct Change {
    std::string_view name;
    const Statement* statement = nullptr;
  };

  explicit Symbols(Budget& budget) : budget_(budget) {}

  Scope& outermost() { return scopes_.front(); }

  // The scope that `opener` makes, the same one in each pass. `round` tells the passes of a `.for` apart.
  Scope& enter(Scope& parent, const Statement& opener, std::int64_t round = 0);

  void define(Scope& scope, NameSpace space, std::string_view name, std::optional<Value> value,
              const Statement* statement, const Scope* members = nullptr);

  // Searches from `scope` outward. Null if there is none. The name may be a path, as `record.field` is.
  const Symbol* find(const Scope* scope, NameSpace space, std::string_view name);

  void begin_pass();
  [[nodiscard]] bool is_current(const Symbol& symbol) const { return symbol.pass == pass_; }

  // True if this pass defined just what the one before did, so that every use saw the final value.
  [[nodiscard]] bool settled() const { return defined_ == defined_before_ && unchanged_ == defined_; }

  // The first name that changed, in the last pass that changed one.
  [[nodiscard]] const Change& last_change() const { return change_; }

 private:
  Budget& budget_;
  std::deque<Scope> scopes_{1};
  int pass_ = 0;
  std::int64_t defined_ = 0;
  std::int64_t defined_before_ = 0;
  std::int64_t unchanged_ = 0;
  Change change_;
  int change_pass_ = 0;
};

}  // namespace twistor::assembly
