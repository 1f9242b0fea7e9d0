// Turns a SourceError into the message that the user sees.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assembler/syntax.hpp"

namespace twistor::assembly {

// One link of the chain that led to a statement: an include, the use of a macro, or a pass of a `.for`.
struct Frame {
  const Statement* statement = nullptr;
  const Frame* outer = nullptr;
  std::int64_t round = 0;
};

// `calls` are the function calls under way, outermost first.
std::string explain(const SourceError& error, const Frame* frame = nullptr, const std::vector<const Expr*>& calls = {});

// The errors of a pass. They count only if it turns out to be the last, since an earlier one works with
// provisional values. One mistake can cause many errors, so the log keeps the likeliest causes.
class ErrorLog {
 public:
  // `skips_code` says that the error kept a block from being expanded. A fatal error is thrown as an AssemblyError.
  void record(const SourceError& error, const Frame* frame, const std::vector<const Expr*>& calls, bool skips_code);

  void throw_if_any() const;

 private:
  std::optional<std::string> first_;
  std::optional<std::string> first_skip_;
  std::optional<std::string> first_failed_name_;
  bool first_is_undefined_name_ = false;
};

}  // namespace twistor::assembly
