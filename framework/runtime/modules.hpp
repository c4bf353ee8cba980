#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "oribi/backend/setup.hpp"

namespace oribi::detail {

/// Looks in the folders of ORIBI_MODULE_PATH, then around the binary that holds oribi, and never in the working
/// directory.
std::optional<std::filesystem::path> find_module_file(const std::string& file);
/// Those folders, for a message.
std::string module_folders_text();

/// The file name of the backend module of a device family, such as "cuda".
std::string module_file(const std::string& family);
/// The cause and the fix when that file is nowhere.
backend::Finding missing_module(const std::string& family);
/// Throws with the cause.
const backend::Table& load_module(const std::string& family);

}  // namespace oribi::detail
