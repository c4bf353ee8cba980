// Finding a published data set on this machine, or bringing it here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oribi/datasets.hpp"
#include "oribi/detail/sample_files.hpp"
#include "sources/download.hpp"

namespace oribi::detail {

struct PublishedData {
  std::string name;
  std::vector<std::string> mirrors;
  std::vector<RemoteFile> files{};
  /// Whether a folder has what a remote file would bring, in any form that the reader takes.
  std::function<bool(const std::filesystem::path& folder, const std::string& file)> is_present{};
  /// If the remote file is an archive, the files to keep from it.
  std::vector<std::string> members{};
  /// Where a package of the operating system puts a copy.
  std::string system_folder{};
};

/// Checks the options, and gives the folder that they or ORIBI_DATA name for the data set, if any.
std::optional<std::filesystem::path> given_folder(const std::string& name, const datasets::Options& options);

/// Checks the options, and gives the folder to read the data set from.
std::filesystem::path locate(const PublishedData& data, const datasets::Options& options);

/// Throws unless the limit is absent or positive. `what` is such as "mnist: limit".
void check_sample_limit(const std::string& what, std::optional<std::int64_t> limit);

}  // namespace oribi::detail
