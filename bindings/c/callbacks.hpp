#pragma once

#include <vector>

#include "oribi/callback.hpp"

namespace oribi::c_api {

/// From `oribi_fit_options::callbacks_json`, which may be null.
std::vector<AnyCallback> callbacks_from(const char* json);

}  // namespace oribi::c_api
