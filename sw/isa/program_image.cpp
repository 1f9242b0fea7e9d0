#include "isa/program_image.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <stdexcept>

#include "isa/host_registers.hpp"
#include "isa/names.hpp"
#include "isa/scalar_op.hpp"

namespace twistor {
namespace {

constexpr std::string_view kImageMagic = "\x89TWISTOR";
constexpr std::uint32_t kImageVersion = 2;  // 1 has no signature
constexpr std::size_t kImageNumberBytes = 4;

// These keep a small image from unfolding into a huge program. The memories' are what the host can address.
constexpr std::uint32_t kLongestImageString = 4096;
constexpr std::uint32_t kLargestSide = 256;
constexpr std::uint32_t kLargestPeMemory = 1U << 16;
constexpr std::uint32_t kLargestControlMemory = kRegControlMemory / kControlWordStride;
constexpr std::uint32_t kLargestDataMemory = kRegControlMemory - kRegDataMemory;
constexpr std::uint32_t kLastSourceLine = 0x7fffffff;

using LabelMap = std::map<std::string, std::uint32_t>;

std::uint32_t image_checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

[[noreturn]] void image_is_damaged(std::string_view reason) {
  throw std::runtime_error(fmt::format("the program image is damaged: {}", reason));
}

class ImageWriter {
 public:
  template <typename Integer>
  void number(Integer value) {
    for (std::size_t i = 0; i < kImageNumberBytes; ++i) {
      bytes_.push_back(static_cast<char>(static_cast<std::uint32_t>(value) >> (8 * i)));
    }
  }

  template <typename Bytes>
  void counted(const Bytes& bytes) {
    number(bytes.size());
    bytes_.append(bytes.begin(), bytes.end());
  }

  void labels(const LabelMap& labels) {
    number(labels.size());
    for (const auto& [name, address] : labels) {
      counted(name);
      number(address);
    }
  }

  void strings(const std::vector<std::string>& strings) {
    number(strings.size());
    for (const std::string& text : strings) counted(text);
  }

  void lines(const std::vector<SourceLine>& lines) {
    std::map<std::string, std::size_t> numbers;
    std::vector<std::string> names;
    for (const SourceLine& line : lines) {
      for (const std::string* name : {&line.file, &line.routine}) {
        if (numbers.try_emplace(*name, names.size()).second) names.push_back(*name);
      }
    }
    strings(names);
    number(lines.size());
    for (const SourceLine& line : lines) {
      number(numbers.at(line.file));
      number(line.line);
      number(numbers.at(line.routine));
    }
  }

  void signature(const Signature& signature) {
    number(signature.size());
    for (const Parameter& each : signature) {
      number(each.kind);
      number(each.element_bytes);
      number(each.address ? *each.address + 1 : 0);
      number(each.count);
      strings({each.name, each.type, each.value, each.least, each.most, each.stored, each.help});
      strings(each.shape);
      strings(each.capacities);
    }
  }

  std::string finish() {
    number(image_checksum(bytes_));
    return bytes_;
  }

 private:
  std::string bytes_{kImageMagic};
};

// Nothing is allocated for a count: each item must first be found in the bytes.
class ImageReader {
 public:
  explicit ImageReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) image_is_damaged("it ends too early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint32_t number() {
    std::uint32_t value = 0;
    for (int shift = 0; const char byte : take(kImageNumberBytes)) {
      value |= std::uint32_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return value;
  }

  std::uint32_t at_most(std::size_t most, std::string_view what) {
    const std::uint32_t value = number();
    if (value > most) image_is_damaged(fmt::format("{} is {}, above the limit of {}", what, value, most));
    return value;
  }

  Geometry geometry() {
    const auto size = [&](std::uint32_t most, std::string_view what) {
      const std::uint32_t value = at_most(most, what);
      if (value == 0) image_is_damaged(fmt::format("{} is 0", what));
      return static_cast<int>(value);
    };
    return {size(kLargestSide, "SIDE"), size(kLargestPeMemory, "LOCAL_WORDS"),
            size(kLargestControlMemory, "CONTROL_WORDS"), size(kLargestDataMemory, "DATA_BYTES"),
            size(kLargestPeMemory, "TABLE_WORDS")};
  }

  std::vector<Word> text(int capacity) {
    std::vector<Word> words;
    for (auto count = at_most(static_cast<std::size_t>(capacity), "the number of words"); count > 0; --count) {
      for (std::uint32_t& part : words.emplace_back()) part = number();
    }
    return words;
  }

  std::vector<std::uint8_t> data(int capacity) {
    const std::string_view bytes = take(at_most(static_cast<std::size_t>(capacity), "the size of the data"));
    return {bytes.begin(), bytes.end()};
  }

  std::string string() { return std::string(take(at_most(kLongestImageString, "the length of a name"))); }

  LabelMap labels(std::size_t end, std::uint32_t alignment) {
    LabelMap labels;
    for (std::uint32_t count = number(); count > 0; --count) {
      const std::string name = string();
      const std::uint32_t address = at_most(end, "the address of a label");
      if (!is_name(name) || address % alignment != 0 || !labels.emplace(name, address).second) {
        image_is_damaged("a label is misspelt, misaligned or repeated");
      }
    }
    return labels;
  }

  std::vector<std::string> strings(std::size_t most, std::string_view what) {
    std::vector<std::string> strings;
    for (std::uint32_t count = at_most(most, what); count > 0; --count) strings.push_back(string());
    return strings;
  }

  std::vector<SourceLine> lines(std::size_t words) {
    const std::vector<std::string> names = strings(2 * words, "the number of file and routine names");
    const auto name = [&] {
      const std::uint32_t index = number();
      if (index >= names.size()) image_is_damaged("a source line has an unknown file or routine");
      return names[index];
    };
    const std::uint32_t count = number();
    if (count != 0 && count != words) image_is_damaged("the source lines do not match the words");
    std::vector<SourceLine> lines;
    while (lines.size() < count) {
      lines.push_back({name(), static_cast<int>(at_most(kLastSourceLine, "a line number")), name()});
    }
    return lines;
  }

  // Its formulas are checked when they are worked out.
  Signature signature(std::size_t data_bytes) {
    constexpr std::size_t kTexts = 7;
    Signature signature;
    for (std::uint32_t count = number(); count > 0; --count) {
      Parameter& each = signature.emplace_back();
      each.kind = static_cast<Parameter::Kind>(at_most(static_cast<int>(Parameter::Kind::kWork), "a parameter's kind"));
      each.element_bytes = at_most(each.is_buffer() ? UINT32_MAX : 8, "the size of a parameter's elements");
      if (const std::uint32_t after = at_most(data_bytes, "a parameter's address")) each.address = after - 1;
      each.count = at_most(data_bytes + 1, "the number of a parameter's elements");
      std::vector<std::string> texts = strings(kTexts, "the number of a parameter's texts");
      texts.resize(kTexts);
      for (auto text = texts.begin(); std::string * field : {&each.name, &each.type, &each.value, &each.least,
                                                             &each.most, &each.stored, &each.help}) {
        *field = *text++;
      }
      each.shape = strings(kLongestImageString, "the number of axes");
      each.capacities = strings(kLongestImageString, "the number of capacities");
      const bool is_result = each.kind == Parameter::Kind::kResult;
      if (each.element_bytes == 0 || each.count == 0 || (!is_result && !each.capacities.empty())) {
        image_is_damaged("a parameter makes no sense");
      }
    }
    return signature;
  }

 private:
  std::string_view rest_;
};

std::uint32_t checked_version(std::uint32_t found, std::uint32_t known, std::string_view what) {
  if (found == 0 || found > known) {
    throw std::runtime_error(
        fmt::format("the program image has version {} of {}, and this Twistor knows version {}: {}", found, what, known,
                    found > known ? "it needs a newer Twistor" : "assemble it again"));
  }
  return found;
}

}  // namespace

bool is_program_image(std::string_view bytes) { return bytes.starts_with(kImageMagic); }

std::string write_program_image(const Program& program) {
  ImageWriter out;
  out.number(kImageVersion);
  out.number(kIsaVersion);
  const Geometry& sizes = program.geometry;
  for (const int size : {sizes.side, sizes.local_words, sizes.control_words, sizes.data_bytes, sizes.table_words}) {
    out.number(size);
  }
  out.number(program.text.size());
  for (const Word& word : program.text) {
    for (const std::uint32_t part : word) out.number(part);
  }
  out.counted(program.data);
  out.labels(program.text_labels);
  out.labels(program.data_labels);
  out.strings(program.stages);
  out.lines(program.lines);
  out.signature(program.signature);
  return out.finish();
}

Program read_program_image(std::string_view bytes) {
  if (!is_program_image(bytes)) throw std::runtime_error("this is not a Twistor program image");
  ImageReader in(bytes.substr(kImageMagic.size()));
  const std::uint32_t version = checked_version(in.number(), kImageVersion, "the file format");
  const std::size_t checked = bytes.size() - kImageNumberBytes;
  if (ImageReader(bytes.substr(checked)).number() != image_checksum(bytes.substr(0, checked))) {
    image_is_damaged("its checksum is wrong, so it was cut short or changed");
  }
  checked_version(in.number(), kIsaVersion, "the instruction set");  // each runs the programs of all earlier ones

  Program program;
  program.geometry = in.geometry();
  program.text = in.text(kMaxTextWords);
  program.data = in.data(program.geometry.data_bytes);
  program.text_labels = in.labels(program.text.size() * kWordBytes, kWordBytes);
  program.data_labels = in.labels(program.data.size(), 1);
  program.stages = in.strings(kStages, "the number of stages");
  program.lines = in.lines(program.text.size());
  if (version >= 2) program.signature = in.signature(program.data.size());
  if (in.bytes_left() != kImageNumberBytes) image_is_damaged("its length does not match its contents");
  return program;
}

}  // namespace twistor
