#include <fmt/format.h>
#include <zip.h>

#include <memory>
#include <new>
#include <stdexcept>

#include "files/input.hpp"
#include "files/npy.hpp"

namespace twistor {
namespace {

constexpr zip_uint16_t kFirstDosDate = 0x21;  // 1980-01-01

using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

ZipSource source_of(std::string_view bytes) {
  ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (!source) throw std::bad_alloc();
  return source;
}

ZipArchive open_archive(const ZipSource& source, int flags) {
  ZipArchive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (!archive) throw std::runtime_error("the .npz file is damaged or truncated");
  zip_source_keep(source.get());  // the archive frees it too
  return archive;
}

void check_zip(bool has_succeeded, const ZipArchive& archive) {
  if (!has_succeeded) throw std::runtime_error(fmt::format("bad .npz: {}", zip_strerror(archive.get())));
}

}  // namespace

std::string encode_npz(const std::vector<std::pair<std::string, std::string>>& arrays) {
  const ZipSource file = source_of({});
  ZipArchive archive = open_archive(file, ZIP_TRUNCATE);
  for (const auto& [name, bytes] : arrays) {
    const zip_int64_t added = zip_file_add(archive.get(), (name + ".npy").c_str(), source_of(bytes).release(), 0);
    const auto index = static_cast<zip_uint64_t>(added);
    check_zip(added >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0 &&
                  zip_file_set_dostime(archive.get(), index, 0, kFirstDosDate, 0) == 0,
              archive);
  }
  check_zip(zip_close(archive.get()) == 0, archive);
  std::ignore = archive.release();

  zip_stat_t status{};
  if (zip_source_stat(file.get(), &status) != 0 || zip_source_open(file.get()) != 0) throw std::bad_alloc();
  std::string bytes(status.size, '\0');
  zip_source_read(file.get(), bytes.data(), bytes.size());
  zip_source_close(file.get());
  return bytes;
}

bool looks_like_npz(std::string_view start) { return start.starts_with("PK\3\4"); }

NpyArray decode_npz(std::string_view file, const std::string& name) {
  const ZipArchive archive = open_archive(source_of(file), ZIP_RDONLY);
  const zip_int64_t index = zip_name_locate(archive.get(), (name + ".npy").c_str(), 0);
  if (index < 0) throw std::runtime_error(fmt::format("the .npz file has no array \"{}\"", name));
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive.get(), static_cast<zip_uint64_t>(index), 0), zip_fclose);
  check_zip(member != nullptr, archive);
  std::string bytes;
  std::string chunk(65536, '\0');
  while (const zip_int64_t count = zip_fread(member.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw std::runtime_error(fmt::format("bad .npz: {}", zip_file_strerror(member.get())));
    if (bytes.size() > kMaxInputBytes) throw std::runtime_error(fmt::format("the array \"{}\" is too large", name));
    bytes.append(chunk, 0, static_cast<std::size_t>(count));
  }
  return decode_npy(bytes);
}

}  // namespace twistor
