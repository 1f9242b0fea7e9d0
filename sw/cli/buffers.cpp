#include "cli/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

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

}  // namespace

Buffers::Buffers(Arguments arguments) : images_(arguments) {
  arguments.repeated({"--in", "NAME=FILE", "A buffer that holds a .npy array, or an image at a byte a pixel"},
                     file_reader(inputs_, false));
  arguments.repeated({"--in-raw", "NAME=FILE", "A buffer that holds a file's bytes"}, file_reader(inputs_, true));
  arguments.repeated({"--buffer", "NAME=SIZE[:TYPE]", "A buffer of zeros, as 64x48, 100, 64x48:int16 or just int16"},
                     [this](const std::string& text) {
                       const auto [name, form] = split_assignment(text);
                       blanks_.emplace_back(name, parse_form(form));
                     });
  arguments.repeated({"--out", "NAME=FILE", "Save a buffer as .png, .pgm or .npy"}, file_reader(outputs_, false));
  arguments.repeated({"--out-raw", "NAME=FILE", "Save a buffer's bytes"}, file_reader(outputs_, true));
  arguments.repeated({"--set", "LABEL=N,...", "Set words of data memory"}, [this](const std::string& text) {
    const auto [label, values] = split_assignment(text);
    request_.settings.push_back({label, parse_words(values)});
  });
  arguments.repeated({"--print", "LABEL[:COUNT]", "Print words of data memory"}, [this](const std::string& text) {
    const std::size_t colon = text.find(':');
    const auto count = colon == std::string::npos ? 1 : parse_integer(text.substr(colon + 1), 1, kMaxPrintedWords);
    request_.readings.push_back({text.substr(0, colon), std::vector<std::uint32_t>(static_cast<std::size_t>(count))});
  });
}

Arguments::Reader Buffers::file_reader(std::vector<NamedFile>& files, bool is_raw) {
  return [&files, is_raw](const std::string& text) {
    const auto [name, path] = split_assignment(text);
    files.push_back({name, path, is_raw});
  };
}

std::vector<std::filesystem::path> Buffers::inputs() const {
  std::vector<std::filesystem::path> paths(inputs_.size());
  std::ranges::transform(inputs_, paths.begin(), &NamedFile::path);
  return paths;
}

std::vector<Output> Buffers::outputs() const {
  std::vector<Output> outputs;
  outputs.reserve(outputs_.size());
  for (const NamedFile& file : outputs_) outputs.push_back({file.path, file.is_raw ? ".bin .raw" : ".png .pgm .npy"});
  return outputs;
}

void Buffers::add(const std::string& name, const BufferForm& form, std::vector<std::uint8_t> bytes) {
  forms_.emplace(name, form);
  request_.buffers.push_back({name, std::move(bytes), form.width(), form.height()});
}

void Buffers::add_input(const NamedFile& file) {
  const std::string bytes = read_file(file.path);
  if (file.is_raw) return add(file.name, {.shape = {bytes.size()}}, {bytes.begin(), bytes.end()});
  naming_input(file.path, [&] {
    if (looks_like_npy(bytes)) {
      NpyArray array = decode_npy(bytes);
      check_element_type(array.descr);
      array.shape.resize(std::max<std::size_t>(array.shape.size(), 1), 1);
      add(file.name, {array.descr == "|b1" ? "|u1" : array.descr, array.shape}, std::move(array.bytes));
    } else {
      Image image = decode_image(bytes, images_.as_shown());
      add(file.name, {.shape = {static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width)}},
          std::move(image.pixels));
    }
  });
}

// Without a shape, it has that of the first input.
void Buffers::add_blank(const std::string& name, BufferForm form) {
  if (form.shape.empty()) {
    if (inputs_.empty()) throw UsageError(fmt::format("give the size of \"{0}\" with --buffer {0}=SIZE", name));
    form.shape = forms_.at(inputs_.front().name).shape;
  }
  if (form.bytes() > engine::kMaxWindowBytes) throw UsageError(fmt::format("the buffer \"{}\" is too large", name));
  add(name, form, std::vector<std::uint8_t>(form.bytes()));
}

// One that nothing else defines is like the first input, though an image is always of bytes.
void Buffers::add_output(const NamedFile& file) {
  const std::string extension = file.path.extension();
  const bool is_image = !file.is_raw && extension != ".npy";
  if (!forms_.contains(file.name)) {
    add_blank(file.name, is_image || inputs_.empty() ? BufferForm{} : forms_.at(inputs_.front().name));
  }
  std::ranges::find(request_.buffers, file.name, &engine::Buffer::name)->is_output = true;
  if (!is_image) return;
  const BufferForm& form = forms_.at(file.name);
  if (form.shape.size() != 2 || form.bytes() == 0) {
    throw UsageError(
        fmt::format("\"{}\" has no width and height: use .npy, --out-raw, or --buffer with WxH", file.name));
  }
  if (form.descr != "|u1") throw UsageError(fmt::format("\"{}\" is not of uint8: save it as .npy", file.name));
  if (file.path != kStandardStream && extension != ".png" && extension != ".pgm") {
    throw UsageError(fmt::format("--out writes .png, .pgm or .npy, which {} is not", file.path.string()));
  }
}

const engine::Request& Buffers::request() {
  for (const NamedFile& file : inputs_) add_input(file);
  for (const auto& [name, form] : blanks_) add_blank(name, form);
  for (const NamedFile& file : outputs_) add_output(file);
  return request_;
}

std::string Buffers::encoded(const NamedFile& file, const std::vector<std::uint8_t>& bytes) const {
  if (file.is_raw) return {bytes.begin(), bytes.end()};
  const BufferForm& form = forms_.at(file.name);
  if (file.path.extension() == ".npy") return encode_npy(form.descr, form.shape, std::as_bytes(std::span(bytes)));
  const Image image{static_cast<int>(form.width()), static_cast<int>(form.height()), bytes};
  return file.path.extension() == ".png" ? encode_png(image) : pgm_for(file.path, image);
}

std::vector<OutputFile> Buffers::files(const engine::Reply& reply) const {
  std::vector<OutputFile> files;
  files.reserve(outputs_.size() + 1);
  for (const NamedFile& file : outputs_) files.push_back({file.path, encoded(file, reply.buffers.at(file.name))});
  std::string text;
  for (const engine::Words& words : reply.readings) {
    text += words.label + " =";
    for (const std::uint32_t value : words.values) text += fmt::format(" {}", static_cast<std::int32_t>(value));
    text += '\n';
  }
  if (!text.empty()) files.push_back({kStandardStream, text});
  return files;
}

}  // namespace twistor::cli
