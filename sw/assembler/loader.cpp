#include "assembler/loader.hpp"

#include <fmt/format.h>

#include <utility>

#include "assembler/limits.hpp"
#include "files/input.hpp"

namespace twistor::assembly {
namespace {

namespace fs = std::filesystem;

void refuse_binary(std::string_view start) {
  if (start.find('\0') != std::string_view::npos) throw std::runtime_error("this is a binary file, not source text");
}

std::string too_much_source() { return fmt::format("the source is larger than {} MiB", kMaxSourceBytes >> 20); }

}  // namespace

const Block& Loader::add(std::string name, std::string text, const fs::path& path) {
  bytes_ += text.size();
  if (bytes_ > kMaxSourceBytes) throw std::runtime_error(name + ": " + too_much_source());
  auto source = std::make_unique<SourceFile>(std::move(name), std::move(text));
  Unit& unit = *units_.emplace_back(std::make_unique<Unit>(Unit{std::move(source), path}));
  try {
    unit.block = parse(*unit.source);
  } catch (const SourceError& error) {
    fail(error.where, error.what(), Cause::kFatal);
  }
  return unit.block;
}

const Block& Loader::load_file(const fs::path& path) {
  if (const auto given = options_.sources.find(path.string()); given != options_.sources.end()) {
    return add(given->first, given->second, {});
  }
  std::error_code no_such_file;
  if (path == kStandardStream || !fs::is_regular_file(path, no_such_file)) {
    return add(input_name(path), read_file(path, refuse_binary), {});
  }
  if (fs::file_size(path) > kMaxSourceBytes) throw std::runtime_error(path.string() + ": " + too_much_source());
  const Block*& block = by_identity_[fs::canonical(path)];
  if (block == nullptr) block = &add(path.string(), read_file(path, refuse_binary), path);
  return *block;
}

fs::path Loader::find(const Statement& include) const {
  std::vector<fs::path> folders = options_.include_path;
  for (const auto& unit : units_) {
    if (unit->source.get() == include.where.file && !unit->path.empty()) {
      folders.insert(folders.begin(), unit->path.parent_path());
    }
  }
  std::string searched;
  for (const fs::path& folder : folders) {
    const fs::path candidate = folder / include.name;
    std::error_code no_such_file;
    if (fs::is_regular_file(candidate, no_such_file)) return candidate == kStandardStream ? "." / candidate : candidate;
    searched.append(searched.empty() ? "" : ", ").append(folder.empty() ? "." : folder.string());
  }
  throw std::runtime_error(fmt::format("cannot find \"{}\"{}", include.name,
                                       folders.empty() ? ": the include path is empty" : " in " + searched));
}

const Block& Loader::load_include(const Statement& include) {
  const bool is_given = options_.sources.contains(include.name);
  const Block*& block = is_given ? by_given_name_[include.name] : by_include_[&include];
  try {
    if (block == nullptr) block = &load_file(is_given ? include.name : find(include));
  } catch (const SourceError&) {
    throw;
  } catch (const std::runtime_error& error) {
    fail(include.where, error.what(), Cause::kFatal);
  }
  return *block;
}

std::vector<fs::path> Loader::files() const {
  std::vector<fs::path> paths;
  for (const auto& unit : units_) {
    if (!unit->path.empty()) paths.push_back(unit->path);
  }
  return paths;
}

}  // namespace twistor::assembly
