// Zip archives in memory.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "containers/unpack_budget.hpp"

namespace oribi::keras::detail {

/// Contents by name.
using ZipEntries = std::map<std::string, std::string>;

bool is_zip(std::string_view bytes);

/// Those of the `wanted` files that it holds, at its top or, as when a folder was zipped, one level down. Also
/// each vocabulary.txt, by its path from "assets/" on.
ZipEntries read_zip(std::string_view bytes, const std::set<std::string>& wanted, UnpackBudget budget);

/// Uncompressed and undated, so that the same entries give the same bytes.
std::string zip_bytes(const ZipEntries& entries);

}  // namespace oribi::keras::detail
