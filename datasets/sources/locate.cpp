#include "sources/locate.hpp"

#include <algorithm>
#include <fstream>

#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/tar.hpp"

namespace oribi::detail {
namespace {

std::vector<std::string> mirrors_of(const PublishedData& data) {
  std::optional<std::string> mirror = environment("ORIBI_DATA_MIRROR");
  if (!mirror) return data.mirrors;
  if (!mirror->ends_with('/')) *mirror += '/';
  return {*mirror + data.name + "/", *mirror};
}

bool is_complete(const PublishedData& data, const std::filesystem::path& folder) {
  return std::ranges::all_of(data.files, [&](const RemoteFile& file) { return data.is_present(folder, file.name); });
}

void store_download(const PublishedData& data, const std::filesystem::path& folder, const std::string& name,
                    const std::string& bytes) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("cannot make the folder ", path_text(folder), " for ", data.name, ": ", error.message());
  if (data.members.empty()) return write_file(folder / name, bytes);
  try {
    for (const auto& [member, contents] : read_tar(bytes, data.members)) write_file(folder / member, contents);
  } catch (const datasets::UnavailableError&) {
    write_file(folder / name, bytes);  // For the user to unpack.
    throw;
  }
}

void download_missing(const PublishedData& data, const std::filesystem::path& folder, bool verbose) {
  for (const RemoteFile& file : data.files) {
    if (data.is_present(folder, file.name)) continue;
    try {
      store_download(data, folder, file.name, download(file, mirrors_of(data), {.verbose = verbose}));
    } catch (const datasets::UnavailableError& error) {
      throw datasets::UnavailableError(text(data.name, " is not in ", path_text(folder), ", and oribi ", error.what(),
                                            "\nPut its files there, or in DIR/", data.name, " with ORIBI_DATA=DIR."));
    }
  }
}

std::filesystem::path cached_or_downloaded(const PublishedData& data, bool verbose) {
  const bool has_system_copy = !data.system_folder.empty() && is_complete(data, data.system_folder);
  std::filesystem::path cached;
  try {
    cached = cache_directory() / data.name;
  } catch (const Error& error) {
    if (has_system_copy) return data.system_folder;
    throw datasets::UnavailableError(text(data.name, " cannot be downloaded: ", error.what()));
  }
  if (has_system_copy && !is_complete(data, cached)) return data.system_folder;
  download_missing(data, cached, verbose);
  return cached;
}

}  // namespace

std::optional<std::filesystem::path> given_folder(const std::string& name, const datasets::Options& options) {
  check_sample_limit(name + ": limit", options.limit);
  check_sample_limit(name + ": test_limit", options.test_limit);
  if (!options.directory.empty()) {
    std::filesystem::path folder = path_of(options.directory) / name;
    if (!is_folder(folder)) fail("cannot read ", name, ": there is no folder ", path_text(folder));
    return folder;
  }
  if (const std::optional<std::string> root = environment("ORIBI_DATA")) {
    if (!is_folder(path_of(*root))) fail("ORIBI_DATA is ", *root, ", which is not a folder");
    if (is_folder(path_of(*root) / name)) return path_of(*root) / name;
  }
  return std::nullopt;
}

std::filesystem::path locate(const PublishedData& data, const datasets::Options& options) {
  const std::optional<std::filesystem::path> given = given_folder(data.name, options);
  return given ? *given : cached_or_downloaded(data, options.verbose);
}

void check_sample_limit(const std::string& what, std::optional<std::int64_t> limit) {
  if (limit && *limit < 1) fail(what, " must be at least 1, but is ", *limit);
}

bool is_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::string first_bytes(const std::filesystem::path& path, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace oribi::detail
