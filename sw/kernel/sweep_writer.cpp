#include "kernel/sweep_writer.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

namespace twistor::kernel {
namespace {

constexpr std::size_t kLongestComment = 200;

std::string_view kind(const Plane& plane) { return plane.is_input() ? "INPUT" : "STAGE"; }
std::string_view side_of(const Plane& plane) { return plane.is_input() ? "side + " : ""; }

class SweepWriter : Text {
 public:
  SweepWriter(const Schedule& schedule, TableLabels& tables)
      : codes_(schedule.codes), sweep_(schedule.sweep), tiling_(schedule.tiling), tables_(tables) {}

  std::string write(bool serves_any_size) {
    if (serves_any_size && !sweep_.shape.is_scalar()) {
      line("    HEIGHT = lw(image_height)\n    WIDTH = lw(image_width)");
    } else {
      line("    HEIGHT = {}\n    WIDTH = {}", std::max(sweep_.shape.height, 1), std::max(sweep_.shape.width, 1));
    }
    has_size_ = !serves_any_size;
    declare_memory();
    write_load();
    write_compute();
    line("");
    prepare_tables();
    prepare_scalars();
    for_sinks(&SweepWriter::prepare_sink);
    line("    walk");
    for_sinks(&SweepWriter::conclude_sink);
    return std::move(text);
  }

 private:
  // Calls `visit(step, plane, digit, name, address)` for each digit of each plane that a pass makes, or of the inputs
  // for -1.
  template <typename Visit>
  void for_planes(std::optional<int> pass, Visit visit) const {
    for (const auto& [step, plane] : sweep_.planes) {
      const int words = (plane.history + tiling_.rows) * (plane.is_input() ? tiling_.inputs : tiling_.stages).pitch;
      for (int digit = 0; digit < plane.words && pass.value_or(plane.pass) == plane.pass; ++digit) {
        visit(step, plane, digit, plane.digit_name(digit), tiling_.planes.at(step) + digit * words);
      }
    }
  }

  void for_sinks(void (SweepWriter::*visit)(const Sink&, int)) {
    for (int number = 0; number < sweep_.sinks.count(); ++number) (this->*visit)(sweep_.sinks[number], number);
  }

  [[nodiscard]] std::string about(int step) const {
    if (step >= sweep_.steps().count()) return "anchors, and then where their boxes are";
    const Node& node = *sweep_.steps()[step].node;
    return fmt::format("{}, in {}..{}", node.operation == Operation::kInput ? sweep_.home(step).name : short_line(node),
                       node.range.low, node.range.high);
  }

  void declare_memory() {
    line("    BLOCK = {}\n    ROWS = {}\n    SIDE_WORDS = {}", tiling_.block, tiling_.rows, tiling_.side_words);
    line("    STORES = {}\n    LAG = {}", std::ranges::count(sweep_.sinks, Sink::kStore, &Sink::kind),
         sweep_.passes.back().lag);
    line("    REACH_LEFT = {}\n    REACH_RIGHT = {}", sweep_.reach.left, sweep_.reach.right);
    line("    INPUT_PITCH = {}\n    INPUT_HALO = {}", tiling_.inputs.pitch, tiling_.inputs.left_halo);
    line("    STAGE_PITCH = {}\n    STAGE_HALO = {}\n", tiling_.stages.pitch, tiling_.stages.left_halo);
    line("    # The first pixel of each chunk.");
    const auto declare = [&](const std::string& name, const std::string& address, const std::string& comment) {
      line("    {:<68}# {}\n    .region {}_plane, {}_chunk", fmt::format("{}_chunk = {}", name, address), comment, name,
           name);
    };
    for_planes(std::nullopt, [&](int step, const Plane& plane, int /*digit*/, const std::string& name, int address) {
      declare(name, fmt::format("{0} + {1} * {2}_PITCH + {2}_HALO", address, plane.history, kind(plane)), about(step));
    });
    for (int number = 0; const Load& load : sweep_.loads) {
      const int address = tiling_.loads[number++];
      if (load.plane < 0) declare(fmt::format("loaded{}", number), std::to_string(address), load.place.name);
    }
    for (int number = 0; const Sink& sink : sweep_.sinks) {
      const int address = tiling_.outputs[number++];
      declare(fmt::format("output{}", number), std::to_string(address), about(sink.values.front()));
    }
    for (int number = 0; const Window& window : sweep_.windows) {
      const int start = tiling_.boxes[number++];
      line("    .region window{0}_boxes, {1}\n    window{0}_last = {2}", number, start,
           tiling_.boxes[number] - start - sweep_.home(window.source).pixel_words());
    }
    if (sweep_.scalar_words > 0) line("    .region scalars, {}", tiling_.scalars);
    if (tiling_.boxes.front() > tiling_.spilled) {
      line("    .region spills, {}\n    .function spilled(word) = [spills + word]", tiling_.spilled);
    }
  }

  void prepare_tables() {
    for (const int number : sweep_.tables) {
      const Step& step = sweep_.steps()[number];
      const int length = sweep_.table_length(number);
      std::vector<std::uint16_t> entries;
      for (int word = 0; word < step.range().words(); ++word) {
        for (const std::int64_t value : step.node->table)
          entries.push_back(static_cast<std::uint16_t>(value >> (16 * word)));
        if (step.is(Operation::kLookup)) continue;
        const Place& source = sweep_.home(step.arguments[kSource]);
        line("    call load_table({}, lw({}), {}, {}, {}, {})", sweep_.table_starts.at(number) + word * length,
             source.name, length, source.word_bytes(), source.pixel_words(), source.first_word() + word);
      }
      if (entries.empty()) continue;
      const std::string& label = tables_.try_emplace(entries, fmt::format("table{}", tables_.size() + 1)).first->second;
      line("    call write_table({}, {}, {})", sweep_.table_starts.at(number), label, entries.size());
    }
  }

  void prepare_scalars() {
    for (const auto& [step, first] : sweep_.scalars) {
      for (int word = 0; word < sweep_.steps()[step].range().words(); ++word) {
        line("    vmov [scalars + {}], lhu({} + {})", first + word, sweep_.home(step).name, 2 * word);
      }
    }
  }

  [[nodiscard]] std::string counts_of(int number) const {
    int bins = 0;
    for (int before = 0; before < number; ++before) {
      if (sweep_.sinks[before].kind == Sink::kCount) bins += sweep_.bins(sweep_.sinks[before]);
    }
    return fmt::format("counts + {}", 4 * bins);
  }

  void prepare_sink(const Sink& sink, int number) {
    if (sink.kind == Sink::kSum || sink.kind == Sink::kGreatest)
      line("    sw 0, {0}\n    sw 0, {0} + 4", sink.place.name);
    if (sink.kind == Sink::kGreatest) line("    fill {}, {}, 0", tiling_.totals[number], sweep_.column_words(sink));
    if (sink.kind == Sink::kCount) {
      line("    call clear_counts({}, {}, {})", counts_of(number), tiling_.totals[number], sweep_.bins(sink));
    }
  }

  void feed_sink(const Sink& sink, int number) {
    const std::string chunk = fmt::format("y - LAG, side + output{}_chunk", number + 1);
    const int words = sweep_.column_words(sink);
    if (sink.kind == Sink::kStore)
      line("        store_rows {}, {}, {}, {}", sink.place.name, sink.place.word_bytes(), words, chunk);
    if (sink.kind == Sink::kGreatest) line("        compare_rows {}, {}, {}", tiling_.totals[number], words, chunk);
    if (sink.kind == Sink::kCount) {
      line("        count_rows {}, {}, {}, {}", counts_of(number), tiling_.totals[number], sweep_.bins(sink), chunk);
    }
    for (int word = 0; sink.kind == Sink::kSum && word < words; ++word) {
      line("        call add_rows({}, {}, {}, BLOCK * {}, {:d}, {})", sink.place.name, word, words, words,
           digit_range(sweep_.steps()[sink.values.front()].range(), word).low < 0, chunk);
    }
  }

  void conclude_sink(const Sink& sink, int number) {
    if (sink.kind == Sink::kGreatest) {
      line("    find_greatest {}, {}, {}", sink.place.name, tiling_.totals[number], sweep_.column_words(sink));
    } else if (sink.kind == Sink::kCount) {
      line("    call store_counts(lw({}), {}, {})", sink.place.name, counts_of(number),
           sweep_.steps()[sink.step].shape().width);
    }
  }

  void write_load() {
    line("\n    .macro load y, to_side");
    for (int number = 0; const Load& load : sweep_.loads) {
      const std::int64_t bytes = std::int64_t{load.place.bytes} * load.place.channels;
      const std::string target = load.plane < 0
                                     ? fmt::format("loaded{}_chunk, BLOCK * {}", number + 1, load.column_words())
                                     : sweep_.planes.at(load.plane).name + "_chunk, INPUT_PITCH";
      line("        load_rows lw({}) + {}, {} * {}, {}, {}, {}, y - {}, to_side + {}", load.place.name,
           load.view.start * bytes, has_size_ ? std::to_string(load.view.row_step) : "WIDTH", bytes,
           load.place.word_bytes(), load.column_words(), load.last_words, load.lag, target);
      ++number;
    }
    line("    .endmacro");
  }

  void complete_planes(int pass) {
    for_planes(pass, [&](int /*step*/, const Plane& plane, int digit, const std::string& name, int address) {
      const auto [mode, value] = plane.border;
      const std::string border = fmt::format("{}, {}", static_cast<int>(mode), value >> (16 * digit) & 0xffff);
      const std::string chunk = fmt::format("{}{}_chunk, {}_PITCH", side_of(plane), name, kind(plane));
      if (plane.reach.left + plane.reach.right > 0) {
        line("        exchange_columns {}, {}, {}", chunk, plane.reach.left, plane.reach.right);
        if (mode != Border::kEdge) line("        border_columns {}, {}, {}", chunk, plane.reach.left, border);
      }
      if (!plane.is_read_across_rows()) return;
      const std::string rows = fmt::format("{}{}, {}_PITCH, {}, y - {}", side_of(plane), address, kind(plane),
                                           plane.history, plane.lag + plane.history);
      if (mode == Border::kEdge) line("        call repeat_rows({})", rows);
      if (mode != Border::kEdge) line("        call border_rows({}, {}, {})", rows, plane.reach.above, border);
    });
  }

  void fetch_windows(int pass) {
    for (int number = 0; const Window& window : sweep_.windows) {
      const int start = tiling_.boxes[number++];
      if (window.pass != pass) continue;
      const Place& source = sweep_.home(window.source);
      const auto [height, width] = sweep_.steps()[window.source].shape();
      const auto [above, below, left, right] = window.reach;
      line(
          "        fetch_boxes {}, {}, {}, {}, {}, {}, {}, {}, {}, y - {}, window{}_word0_chunk, window{}_word1_chunk, "
          "{}, {}",
          source.name, height, width, source.word_bytes(), source.pixel_words(), above, below, left, right,
          sweep_.passes[pass].lag, number, number, start, tiling_.boxes[number] - start);
    }
  }

  // Transfers keep their order, so the next chunk is asked for after the last boxes that this one waits for.
  void write_compute() {
    const std::string_view load_next = "        load y + ROWS, SIDE_WORDS - side";
    int last_fetch = -1;
    for (const Window& window : sweep_.windows) last_fetch = std::max(last_fetch, window.pass);
    line("\n    .macro compute y");
    if (last_fetch < 0) line("{}", load_next);
    complete_planes(-1);
    for (int pass = 0; pass < sweep_.passes.count(); ++pass) {
      if (codes_[pass].size() == 0) continue;
      write_pass(pass);
      complete_planes(pass);
      fetch_windows(pass);
      if (pass == last_fetch) line("{}", load_next);
      if (std::ranges::count(sweep_.windows, pass, &Window::pass) > 0) {
        line("        dmawait {}", pass == last_fetch ? sweep_.loads.count() : 0);
      }
    }
    for_sinks(&SweepWriter::feed_sink);
    for_planes(std::nullopt,
               [&](int /*step*/, const Plane& plane, int /*digit*/, const std::string& /*name*/, int address) {
                 if (plane.history == 0) return;
                 line("        call carry_rows({}{}, {}{} + ROWS * {}_PITCH, {} * {}_PITCH)",
                      plane.is_input() ? "SIDE_WORDS - side + " : "", address, side_of(plane), address, kind(plane),
                      plane.history, kind(plane));
               });
    line("    .endmacro");
  }

  using Pointers = std::map<std::string, std::pair<std::string, std::string>>;  // each one's start and step

  void declare_columns(Pointers& pointers, const std::string& name, int words) {
    const std::string pointer = fmt::format("in_columns_of_{}", words);
    pointers[pointer] = {fmt::format("side + {} * column", words), fmt::format("{} * BLOCK", words)};
    line("            .function {0}(word) = [{0}_plane + {1} + word]", name, pointer);
  }

  // Declares the functions that the pass's code uses.
  Pointers declare_accesses(int pass) {
    const Pass& reader = sweep_.passes[pass];
    std::set<int> touched(reader.planes.begin(), reader.planes.end());
    Pointers pointers;
    for (const auto& [step, uses] : reader.uses) {
      if (sweep_.reads(pass, step)) touched.insert(sweep_.plane_read(pass, step));
      if (is_coordinate(step, 0)) pointers["pixel_y"] = {fmt::format("y - {}", reader.lag), "1"};
    }
    for (const Window& window : sweep_.windows) {
      if (window.pass == pass || window.pass + 1 == pass) touched.insert(window.plane);
    }
    for_planes(std::nullopt,
               [&](int step, const Plane& plane, int /*digit*/, const std::string& name, int /*address*/) {
                 if (!touched.contains(step)) return;
                 const std::string pointer = plane.is_input() ? "in_inputs" : "in_stages";
                 pointers[pointer] = {fmt::format("{}column", side_of(plane)), fmt::format("{}_PITCH", kind(plane))};
                 line("            .function {0}(dy, dx) = [{0}_plane + {1} + (dy - {2}) * {3}_PITCH + dx]", name,
                      pointer, reader.lag - plane.lag, kind(plane));
               });
    std::set<int> loads;
    for (const auto& [step, landing] : reader.landed) loads.insert(landing.first);
    for (const int load : loads)
      declare_columns(pointers, fmt::format("loaded{}", load + 1), sweep_.loads[load].column_words());
    for (int sink = 0; sink < sweep_.sinks.count() && pass + 1 == sweep_.passes.count(); ++sink) {
      declare_columns(pointers, fmt::format("output{}", sink + 1), sweep_.column_words(sweep_.sinks[sink]));
    }
    return pointers;
  }

  [[nodiscard]] bool is_coordinate(int step, int axis) const {
    return sweep_.steps()[step].is(Operation::kCoordinate) && sweep_.steps()[step].node->number == axis;
  }

  void write_pass(int pass) {
    line("        for column, 0, block");
    const Pointers pointers = declare_accesses(pass);
    for (const auto& [pointer, walk] : pointers)
      line("            .scalar {0}\n            set {0}, {1}", pointer, walk.first);
    if (std::ranges::any_of(sweep_.passes[pass].uses, [&](const auto& use) { return is_coordinate(use.first, 1); })) {
      line(
          "            .vector pixel_x\n            vmul acc, id, block\n            vmac pixel_x, strip_x + column, "
          "1");
    }
    const int copies = std::gcd(codes_[pass].copies(), tiling_.rows);
    line("            repeat{} ROWS / {}", copies * codes_[pass].size() > kLongestOverlapped ? ".plain" : "", copies);
    if (copies > 1) line("            .for copy, 0, {}", copies);
    for (const std::string& instruction : codes_[pass].lines()) line("                {}", instruction);
    for (const auto& [pointer, walk] : pointers) line("                set {0}, {0} + {1}", pointer, walk.second);
    if (copies > 1) line("            .endfor");
    line("            end\n        end");
  }

  const Table<Code>& codes_;
  const Sweep& sweep_;
  const Tiling& tiling_;
  TableLabels& tables_;
  bool has_size_ = false;
};

}  // namespace

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.substr(0, kLongestComment);
}

std::string short_line(const Node& node) { return on_one_line(node.line.substr(node.line.rfind('/') + 1)); }

std::string sweep_body(const Schedule& schedule, bool serves_any_size, TableLabels& tables) {
  return SweepWriter(schedule, tables).write(serves_any_size);
}

}  // namespace twistor::kernel
