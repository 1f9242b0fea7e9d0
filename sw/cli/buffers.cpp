#include "cli/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

constexpr std::uint32_t kMaxWindowBytes = 1U << 30;
constexpr std::uint32_t kBufferAlignment = 64;
constexpr std::uint32_t kMaxPrintedWords = 1U << 16;

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == text.size()) {
    throw std::invalid_argument(fmt::format("\"{}\" needs a name, '=' and a value", text));
  }
  return {text.substr(0, sign), text.substr(sign + 1)};
}

std::vector<std::uint32_t> parse_words(std::string_view text) {
  std::vector<std::uint32_t> words;
  for (const std::string_view item : split(text, ',')) {
    words.push_back(static_cast<std::uint32_t>(parse_integer(item, INT32_MIN, UINT32_MAX)));
  }
  return words;
}

void check_words(const Program& program, const std::string& label, std::size_t count) {
  const std::uint32_t address = data_address(program, label);
  if (address % 4 != 0) throw UsageError(fmt::format("the data label \"{}\" needs `.align 4` before it", label));
  if (address + 4 * count > program.data.size()) {
    throw UsageError(fmt::format("the program's data ends within {} bytes of \"{}\"", 4 * count, label));
  }
}

}  // namespace

Buffers::Buffers(Arguments arguments) {
  arguments.repeated({"--in", "NAME=IMAGE", "A buffer that holds an image, a byte a pixel"},
                     file_reader(inputs_, true));
  arguments.repeated({"--in-raw", "NAME=FILE", "A buffer that holds a file's bytes"}, file_reader(inputs_, false));
  arguments.repeated({"--buffer", "NAME=WxH|BYTES", "A buffer of zeros"},
                     [this](const std::string& text) { blanks_.push_back(sized_buffer(text)); });
  arguments.repeated({"--out", "NAME=IMAGE", "Save a buffer as .png or .pgm"}, file_reader(outputs_, true));
  arguments.repeated({"--out-raw", "NAME=FILE", "Save a buffer's bytes"}, file_reader(outputs_, false));
  arguments.repeated({"--set", "LABEL=N,...", "Set words of data memory"}, [this](const std::string& text) {
    const auto [label, values] = split_assignment(text);
    settings_.push_back({label, parse_words(values)});
  });
  arguments.repeated({"--print", "LABEL[:COUNT]", "Print words of data memory"}, [this](const std::string& text) {
    const std::size_t colon = text.find(':');
    const auto count = colon == std::string::npos ? 1 : parse_integer(text.substr(colon + 1), 1, kMaxPrintedWords);
    printed_.push_back({text.substr(0, colon), std::vector<std::uint32_t>(static_cast<std::size_t>(count))});
  });
}

Arguments::Reader Buffers::file_reader(std::vector<NamedFile>& files, bool is_image) {
  return [&files, is_image](const std::string& text) {
    const auto [name, path] = split_assignment(text);
    files.push_back({name, path, is_image});
  };
}

Buffers::Buffer Buffers::sized_buffer(const std::string& text) {
  const auto [name, size] = split_assignment(text);
  const std::size_t cross = size.starts_with("0x") ? std::string::npos : size.find('x');
  if (cross == std::string::npos) return {name, static_cast<std::uint32_t>(parse_integer(size, 1, kMaxWindowBytes))};
  const auto width = static_cast<int>(parse_integer(size.substr(0, cross), 1, kMaxFileImageSide));
  const auto height = static_cast<int>(parse_integer(size.substr(cross + 1), 1, kMaxFileImageSide));
  return {name, static_cast<std::uint32_t>(width * height), width, height};
}

Buffers::Buffer Buffers::filled_buffer(const NamedFile& file) {
  if (file.is_image) {
    Image image = read_image(file.path);
    const auto bytes = static_cast<std::uint32_t>(image.pixels.size());
    return {file.name, bytes, image.width, image.height, std::move(image.pixels)};
  }
  const std::string bytes = read_file(file.path);
  return {file.name, static_cast<std::uint32_t>(bytes.size()), 0, 0, {bytes.begin(), bytes.end()}};
}

std::vector<std::filesystem::path> Buffers::inputs() const {
  std::vector<std::filesystem::path> paths(inputs_.size());
  std::ranges::transform(inputs_, paths.begin(), &NamedFile::path);
  return paths;
}

std::vector<std::filesystem::path> Buffers::outputs() const {
  std::vector<std::filesystem::path> paths(outputs_.size());
  std::ranges::transform(outputs_, paths.begin(), &NamedFile::path);
  return paths;
}

const Buffers::Buffer* Buffers::find(const std::string& name) const {
  const auto found = std::ranges::find(buffers_, name, &Buffer::name);
  return found == buffers_.end() ? nullptr : &*found;
}

void Buffers::add(Buffer buffer) {
  if (find(buffer.name) != nullptr) throw UsageError(fmt::format("two buffers are named \"{}\"", buffer.name));
  buffers_.push_back(std::move(buffer));
}

// An output that nothing else gives a size is as large as the first input.
void Buffers::add_output(const NamedFile& file) {
  if (find(file.name) == nullptr) {
    if (inputs_.empty()) throw UsageError(fmt::format("give the size of \"{0}\" with --buffer {0}=SIZE", file.name));
    add({file.name, buffers_.front().bytes, buffers_.front().width, buffers_.front().height});
  }
  if (!file.is_image) return;
  if (find(file.name)->width == 0) {
    throw UsageError(fmt::format("\"{}\" has no width and height: use --out-raw, or --buffer with WxH", file.name));
  }
  if (file.path != kStandardStream && file.path.extension() != ".png" && file.path.extension() != ".pgm") {
    throw UsageError(fmt::format("--out writes .png or .pgm, which {} is not", file.path.string()));
  }
}

void Buffers::place() {
  std::uint64_t end = 0;
  for (Buffer& buffer : buffers_) {
    buffer.address = static_cast<std::uint32_t>((end + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment);
    end = std::uint64_t{buffer.address} + buffer.bytes;
    if (end > kMaxWindowBytes) throw UsageError(fmt::format("the buffers exceed {} GiB", kMaxWindowBytes >> 30));
  }
  window_bytes_ = static_cast<std::uint32_t>(end);
}

void Buffers::prepare(const Program& program) {
  for (const NamedFile& file : inputs_) add(filled_buffer(file));
  for (const Buffer& buffer : blanks_) add(buffer);
  for (const NamedFile& file : outputs_) add_output(file);
  place();
  for (const Buffer& buffer : buffers_) check_words(program, buffer.name, 1);
  for (const Words& words : settings_) check_words(program, words.label, words.values.size());
  for (const Words& words : printed_) check_words(program, words.label, words.values.size());
}

void Buffers::send(const Program& program, Processor& processor) const {
  if (window_bytes_ != 0) {
    processor.allocate(window_bytes_);
    processor.write_memory(0, std::vector<std::uint8_t>(window_bytes_));
  }
  const auto tell = [&](const std::string& label, std::uint32_t value) {
    if (program.data_labels.contains(label)) processor.write_data(label, value);
  };
  for (const Buffer& buffer : buffers_) {
    if (!buffer.content.empty()) processor.write_memory(buffer.address, buffer.content);
    tell(buffer.name, buffer.address);
    tell(buffer.name + "_bytes", buffer.bytes);
    if (buffer.width == 0) continue;
    tell(buffer.name + "_width", static_cast<std::uint32_t>(buffer.width));
    tell(buffer.name + "_height", static_cast<std::uint32_t>(buffer.height));
  }
  for (const Words& words : settings_) {
    for (std::uint32_t i = 0; i < words.values.size(); ++i) processor.write_data(words.label, words.values[i], i);
  }
}

std::vector<OutputFile> Buffers::receive(Processor& processor) const {
  std::vector<OutputFile> files;
  for (const NamedFile& file : outputs_) {
    const Buffer& buffer = *find(file.name);
    Image image{buffer.width, buffer.height, std::vector<std::uint8_t>(buffer.bytes)};
    if (buffer.bytes != 0) processor.read_memory(buffer.address, image.pixels);
    if (file.is_image) {
      files.push_back({file.path, file.path.extension() == ".png" ? encode_png(image) : encode_pgm(image)});
    } else {
      files.push_back({file.path, {image.pixels.begin(), image.pixels.end()}});
    }
  }
  if (prints_words()) files.push_back({kStandardStream, printed_words(processor)});
  return files;
}

std::string Buffers::printed_words(Processor& processor) const {
  std::string text;
  for (const Words& words : printed_) {
    text += words.label + " =";
    for (std::uint32_t i = 0; i < words.values.size(); ++i) {
      text += fmt::format(" {}", static_cast<std::int32_t>(processor.read_data(words.label, i)));
    }
    text += '\n';
  }
  return text;
}

}  // namespace twistor::cli
