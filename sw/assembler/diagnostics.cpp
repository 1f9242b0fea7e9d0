#include "assembler/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "assembler/assembler.hpp"

namespace twistor::assembly {
namespace {

constexpr std::size_t kExcerptBytes = 160;
constexpr std::size_t kNotesAtEachEnd = 6;

// The line, or the part of a long one around the column, above a caret.
std::string excerpt(Location where) {
  const auto column = static_cast<std::size_t>(where.column - 1);
  const std::size_t start = column > kExcerptBytes ? column - kExcerptBytes / 2 : 0;
  const std::string line = printable(where.file->line(where.line).substr(start, kExcerptBytes));
  std::string indent = line.substr(0, column - start);
  std::ranges::replace_if(
      indent, [](char c) { return c != '\t'; }, ' ');
  return fmt::format("\n{}\n{}^", line, indent);
}

std::string note_for(const Frame& frame) {
  const Statement& statement = *frame.statement;
  const std::string place = to_text(statement.where);
  if (statement.form == StatementForm::kInclude) return place + ": note: included from here";
  if (statement.form == StatementForm::kLink) return place + ": note: linked from here";
  if (statement.form == StatementForm::kFor) {
    return fmt::format("{}: note: in this `.for`, with {} = {}", place, statement.name, frame.round);
  }
  return fmt::format("{}: note: in the macro `{}`, used here", place, statement.parts.front().name);
}

}  // namespace

std::string explain(const SourceError& error, const Frame* frame, const std::vector<const Expr*>& calls) {
  std::vector<std::string> notes;
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile the reverse_view that it asks for
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    notes.push_back(fmt::format("{}: note: in the function `{}`, called here", to_text((*call)->where), (*call)->name));
  }
  for (; frame != nullptr; frame = frame->outer) notes.push_back(note_for(*frame));
  if (notes.size() > 2 * kNotesAtEachEnd + 1) {
    notes[kNotesAtEachEnd] = fmt::format("... and {} more ...", notes.size() - 2 * kNotesAtEachEnd);
    notes.erase(notes.begin() + kNotesAtEachEnd + 1, notes.end() - kNotesAtEachEnd);
  }
  std::string text = printable(fmt::format("{}: error: {}", to_text(error.where), error.what())) + excerpt(error.where);
  for (const std::string& note : notes) text.append("\n").append(printable(note));
  return text;
}

void ErrorLog::record(const SourceError& error, const Frame* frame, const std::vector<const Expr*>& calls,
                      bool skips_code) {
  if (error.cause == Cause::kFatal) throw AssemblyError(explain(error, frame, calls));
  const auto keep_first = [&](std::optional<std::string>& slot) {
    if (!slot) slot = explain(error, frame, calls);
  };
  if (error.cause == Cause::kFailedName) {
    keep_first(first_failed_name_);
    return;
  }
  if (!first_) first_is_undefined_name_ = error.cause == Cause::kUndefinedName;
  keep_first(first_);
  if (skips_code) keep_first(first_skip_);
}

void ErrorLog::throw_if_any() const {
  // The skipped code may have held the definition.
  if (first_is_undefined_name_ && first_skip_) throw AssemblyError(*first_skip_);
  if (first_) throw AssemblyError(*first_);
  // With no other error to blame, the definitions can only have failed for want of each other.
  if (first_failed_name_) throw AssemblyError(*first_failed_name_);
}

}  // namespace twistor::assembly
