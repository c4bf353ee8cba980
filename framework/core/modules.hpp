#pragma once

#include <string>

#include "oribi/backend/abi.hpp"

namespace oribi::detail {

/// Loads the backend module of a device family, such as "cuda". It looks in the folders of ORIBI_MODULE_PATH, then
/// around the binary that holds oribi, and never in the working directory. Throws with the cause.
const backend::Table& load_module(const std::string& family);

}  // namespace oribi::detail
