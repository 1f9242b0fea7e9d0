#include "assembler/symbols.hpp"

#include <fmt/format.h>

namespace twistor::assembly {

Scope& Symbols::enter(Scope& parent, const Statement& opener, std::int64_t round) {
  Scope*& child = parent.children[{&opener, round}];
  if (child == nullptr) {
    budget_.owe(kStepsToAllocate);
    child = &scopes_.emplace_back(Scope{.parent = &parent});
  }
  return *child;
}

void Symbols::define(Scope& scope, NameSpace space, std::string_view name, std::optional<Value> value,
                     const Statement* statement, const Scope* members) {
  const auto [entry, is_new] = scope.symbols.try_emplace({space, name});
  Symbol& symbol = entry->second;
  budget_.owe(is_new ? kStepsToRecord : 1);
  if (symbol.pass == pass_) {
    fail(statement->where, symbol.statement == nullptr
                               ? fmt::format("`{}` is predefined", name)
                               : fmt::format("`{}` is already defined, at {}", name, to_text(symbol.statement->where)));
  }
  ++defined_;
  if (!is_new && symbol.pass == pass_ - 1 && symbol.value == value && symbol.statement == statement) {
    ++unchanged_;
  } else if (statement != nullptr && change_pass_ != pass_) {
    change_ = {name, statement};
    change_pass_ = pass_;
  }
  symbol = {value, statement, &scope, pass_, members};
}

const Symbol* Symbols::find(const Scope* scope, NameSpace space, std::string_view name) {
  if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos) {
    const Symbol* owner = find(scope, NameSpace::kValue, name.substr(0, dot));
    const Symbol* member = owner == nullptr ? nullptr : find(owner->members, space, name.substr(dot + 1));
    return member != nullptr && member->scope == owner->members ? member : nullptr;
  }
  for (; scope != nullptr; scope = scope->parent) {
    budget_.owe(1);
    const auto found = scope->symbols.find({space, name});
    if (found != scope->symbols.end() && found->second.pass >= pass_ - 1) return &found->second;
  }
  return nullptr;
}

void Symbols::begin_pass() {
  ++pass_;
  defined_before_ = std::exchange(defined_, 0);
  unchanged_ = 0;
}

}  // namespace twistor::assembly
