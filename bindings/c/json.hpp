// Options that come as JSON. A key that nothing would read is an error, since it is likely misspelt.
#pragma once

#include <string>
#include <vector>

#include "oribi/model.hpp"

namespace oribi::c_api {

/// An empty object for null. `name` is the argument's.
Config parse_object(const char* json, const char* name);
/// `owner` is such as "Dense".
void check_keys(const std::string& owner, const Config& object, const std::vector<std::string>& known);

AnyLayer layer_from(const std::string& type, const Config& config);
CompileOptions compile_options_from(const Config& config);

}  // namespace oribi::c_api
