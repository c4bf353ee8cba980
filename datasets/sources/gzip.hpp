#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace oribi::detail {

/// Inflates gzip, and copies any other bytes. `resize` sets the size of the result, keeps its start and gives its
/// address.
void gunzip(std::string_view bytes, const std::function<void*(std::size_t)>& resize);
std::string gunzip(std::string_view bytes);

}  // namespace oribi::detail
