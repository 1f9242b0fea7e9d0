// Looks inside the model as it runs a user's program. docs/program/debugging.md has the forms of places and views.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/program_source.hpp"
#include "engine/views.hpp"

namespace twistor::engine {

struct DebugOptions {
  std::vector<std::string> shows = {};  // VIEW for where the run ends, or VIEW@PLACE
  std::vector<std::string> stops = {};
  bool trace = false;           // every word, without values
  std::string trace_from = {};  // either of these traces a range, with values
  std::string trace_to = {};
  std::vector<std::size_t> trace_pes = {};  // empty for the first row
  bool profile = false;
};

// For one run. The program must outlast it.
class Debugger {
 public:
  // Ends a run at a stop, which the message names.
  class Stopped : public std::runtime_error {
   public:
    using std::runtime_error::runtime_error;
  };

  // Returns false once nobody reads any more, and the run goes on unseen.
  using Print = std::function<bool(const std::string& lines)>;

  // Throws UsageError for a place or view that the program does not have.
  Debugger(const LoadedProgram& loaded, const DebugOptions& options, Print print);

  void watch(CheckedDevice& device);

  // Prints what is due where the run ends, be it at a fault.
  void conclude(const CheckedDevice& device, const std::string& where = "the end");

  // The places that the run never reached.
  [[nodiscard]] std::vector<std::string> unreached() const;

 private:
  // PLACE for every arrival, or PLACE#N for the Nth.
  class Trigger {
   public:
    Trigger(const Program& program, const std::string& text);
    bool fires(std::uint32_t pc);
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] bool has_fired() const { return visits_ != 0 && visits_ >= wanted_visit_; }

   private:
    std::string text_;
    std::set<std::uint32_t> addresses_;
    std::int64_t wanted_visit_ = 0;
    std::int64_t visits_ = 0;
  };

  void before_word(const CheckedDevice& device, std::uint32_t pc);
  void after_word(const CheckedDevice& device, std::uint32_t pc, const iss::DecodedWord& word);
  void show(const View& view, const CheckedDevice& device, const std::string& where);
  void print(const std::string& lines) { is_read_ = is_read_ && print_(lines); }
  std::string source_text(std::uint32_t pc);

  const LoadedProgram* loaded_;
  Print print_;
  bool is_read_ = true;
  std::vector<std::pair<Trigger, View>> placed_views_;
  std::vector<View> final_views_;
  std::vector<Trigger> stops_;
  std::optional<Trigger> trace_from_;
  std::optional<Trigger> trace_to_;
  bool traces_all_;
  bool is_in_range_;
  std::vector<std::size_t> trace_pes_;
  bool profile_;
  std::map<std::string, std::vector<std::string>> source_lines_;  // by file
};

}  // namespace twistor::engine
