#pragma once

#include <string>

#include "oribi/history.hpp"

namespace oribi::detail {

/// Fills in {name} and {name:[0][width][.decimals][d|f|e]} as Python's str.format does; {{ and }} are braces.
/// "epoch" and "batch" are whole numbers. Throws on an unknown name or format.
std::string fill_path_fields(const std::string& pattern, const Logs& values);

}  // namespace oribi::detail
