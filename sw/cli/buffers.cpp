#include "cli/buffers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "isa/names.hpp"
#include "isa/transformed.hpp"

namespace twistor::cli {
namespace {

constexpr std::uint32_t kMaxPrintedWords = 1U << 16;
constexpr std::string_view kElementNames = "uint8, int8, uint16, int16, uint32 or int32";

Form form_with(const NumberType& type, std::vector<std::size_t> shape) {
  return {std::string(type.name), static_cast<std::size_t>(type.bytes), std::move(shape)};
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  const auto axis = [](std::string_view number, std::int64_t most) {
    return static_cast<std::size_t>(parse_integer(number, 1, most));
  };
  const std::size_t cross = text.starts_with("0x") ? std::string::npos : text.find('x');
  if (cross == std::string::npos) return {axis(text, Session::kMaxWindowBytes)};
  return {axis(text.substr(cross + 1), kMaxFileImageSide), axis(text.substr(0, cross), kMaxFileImageSide)};
}

// WxH or a count, then :TYPE if it is not uint8. A type alone has no shape.
Form parse_form(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(colon + 1);
  const auto* type = std::ranges::find(kNumberTypes, name, &NumberType::numpy_name);
  if (colon == std::string::npos)
    return type == kNumberTypes.end() ? Form{.shape = parse_shape(text)} : form_with(*type, {});
  if (type == kNumberTypes.end()) throw UsageError(fmt::format("\"{}\" is not {}", name, kElementNames));
  return form_with(*type, parse_shape(text.substr(0, colon)));
}

// Throws UsageError for a type that the core has no use for, such as floating point.
Form form_of_npy(std::string_view descr, std::vector<std::size_t> shape) {
  const int bits = 8 * (descr[2] - '0');
  const NumberType* type = find_named(kNumberTypes, fmt::format("{}{}", descr[1] == 'b' ? 'u' : descr[1], bits));
  if (type == nullptr || bits > 32) {
    throw UsageError(fmt::format("its elements are {}{}: save it with astype() as {}",
                                 descr[1] == 'f' ? "float" : "int", bits, kElementNames));
  }
  shape.resize(std::max<std::size_t>(shape.size(), 1), 1);
  return form_with(*type, std::move(shape));
}

// Records become rows of bytes.
std::string to_npy(Form form, std::span<const std::uint8_t> bytes) {
  if (find_named(kNumberTypes, form.type) == nullptr) {
    if (form.element_bytes != 1) form.shape.push_back(form.element_bytes);
    form = {.shape = form.shape};
  }
  const std::string descr =
      fmt::format("{}{}{}", form.element_bytes == 1 ? '|' : '<', form.type[0], form.element_bytes);
  return encode_npy(descr, form.shape, std::as_bytes(bytes));
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == text.size()) {
    throw std::invalid_argument(fmt::format("\"{}\" needs a name, '=' and a value", text));
  }
  return {text.substr(0, sign), text.substr(sign + 1)};
}

Numbers parse_numbers(std::string_view text) {
  Numbers numbers;
  for (const std::string_view item : split(text, ',')) {
    const bool is_real = item.find_first_of(".eE") != std::string::npos && item.find('x') == std::string::npos;
    numbers.push_back(is_real ? parse_real(item, -1e15, 1e15)
                              : static_cast<double>(parse_integer(item, INT32_MIN, UINT32_MAX)));
  }
  return numbers;
}

void check_image(const std::string& name, const Form& form, const std::filesystem::path& path) {
  if (form.shape.size() != 2 || form.bytes() == 0) {
    throw UsageError(fmt::format("\"{}\" has no width and height: use .npy, --out-raw, or --buffer with WxH", name));
  }
  if (form.type != "u8") throw UsageError(fmt::format("\"{}\" is not of uint8: save it as .npy", name));
  if (path != kStandardStream && path.extension() != ".png" && path.extension() != ".pgm") {
    throw UsageError(fmt::format("--out writes .png, .pgm or .npy, which {} is not", path.string()));
  }
}

}  // namespace

Buffers::Buffers(Arguments arguments) {
  arguments.levels(reading_);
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
  arguments.repeated({"--set", "NAME=N,...", "Set a value, or words of data memory"}, [this](const std::string& text) {
    const auto [label, values] = split_assignment(text);
    request_.settings.emplace_back(label, parse_numbers(values));
  });
  arguments.repeated(
      {"--print", "NAME[:COUNT]", "Print a result, or words of data memory"}, [this](const std::string& text) {
        const std::size_t colon = text.find(':');
        const auto count = colon == std::string::npos ? 0 : parse_integer(text.substr(colon + 1), 1, kMaxPrintedWords);
        request_.readings.emplace_back(text.substr(0, colon), count);
      });
}

Arguments::Reader Buffers::file_reader(std::vector<NamedFile>& files, bool is_raw) {
  return [&files, is_raw](const std::string& text) {
    const auto [name, path] = split_assignment(text);
    files.push_back({name, path, is_raw});
  };
}

std::vector<std::filesystem::path> Buffers::inputs() const { return transformed(inputs_, &NamedFile::path); }

std::vector<Output> Buffers::outputs() const {
  return transformed(outputs_, [](const NamedFile& file) {
    return Output{file.path, file.is_raw ? ".bin .raw" : ".png .pgm .npy"};
  });
}

// The first axis counts rows, and the others make up a row.
void Buffers::add(const std::string& name, const Form& form, std::vector<std::uint8_t> bytes) {
  const std::size_t height = form.shape.size() < 2 ? 0 : form.shape.front();
  request_.buffers.push_back(
      {name, Buffer(form, std::move(bytes)), height == 0 ? 0 : form.elements() / height, height});
}

void Buffers::add_input(const NamedFile& file) {
  const std::string bytes = read_file(file.path);
  if (file.is_raw) return add(file.name, {"bytes", 1, {bytes.size()}}, {bytes.begin(), bytes.end()});
  naming_input(file.path, [&] {
    if (looks_like_npy(bytes)) {
      NpyArray array = decode_npy(bytes);
      add(file.name, form_of_npy(array.descr, array.shape), std::move(array.bytes));
    } else {
      Image image = decode_image(bytes, reading_);
      add(file.name, {.shape = {static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width)}},
          std::move(image.pixels));
    }
  });
}

// Without a shape, it has that of the first input.
void Buffers::add_blank(const std::string& name, Form form) {
  if (form.shape.empty()) {
    if (inputs_.empty()) throw UsageError(fmt::format("give the size of \"{0}\" with --buffer {0}=SIZE", name));
    form.shape = request_.buffers.front().buffer.form().shape;
  }
  if (form.bytes() > Session::kMaxWindowBytes) throw UsageError(fmt::format("the buffer \"{}\" is too large", name));
  add(name, form, std::vector<std::uint8_t>(form.bytes()));
}

engine::Call Buffers::call(const Program& program) {
  for (const NamedFile& file : inputs_) add_input(file);
  for (const auto& [name, form] : blanks_) add_blank(name, form);
  for (const NamedFile& file : outputs_) {
    request_.outputs.push_back(file.name);
    const bool is_given = std::ranges::count(request_.buffers, file.name, &engine::Request::Given::name) != 0;
    if (is_given || find_parameter(program.signature, file.name) != nullptr) continue;
    // One that nothing else defines is like the first input, though an image is always of bytes.
    add_blank(file.name, file.is_image() || inputs_.empty() ? Form{} : request_.buffers.front().buffer.form());
  }
  engine::Call call(program, request_);
  for (const NamedFile& file : outputs_) {
    if (file.is_image()) check_image(file.name, call.form(file.name), file.path);
  }
  return call;
}

std::vector<OutputFile> Buffers::files(const engine::Call& call, const engine::Answer& answer) const {
  std::vector<OutputFile> files;
  for (const NamedFile& file : outputs_) {
    const std::vector<std::uint8_t>& bytes = answer.outputs.at(file.name);
    const Form& form = call.form(file.name);
    if (file.is_image()) {
      const Image image{static_cast<int>(form.shape[1]), static_cast<int>(form.shape[0]), bytes};
      files.push_back({file.path, file.path.extension() == ".png" ? encode_png(image) : pgm_for(file.path, image)});
    } else {
      files.push_back({file.path, file.is_raw ? std::string(bytes.begin(), bytes.end()) : to_npy(form, bytes)});
    }
  }
  std::string text;
  for (std::size_t n = 0; n < answer.readings.size(); ++n) {
    text += fmt::format("{} = {}\n", request_.readings[n].first, fmt::join(answer.readings[n], " "));
  }
  if (!text.empty()) files.push_back({kStandardStream, text});
  return files;
}

}  // namespace twistor::cli
