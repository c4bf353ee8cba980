#pragma once

#include <cstdint>
#include <string_view>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// Throws unless every value is a whole number in [0, count). `what` is such as "label". In a trace there are no
/// values to look at, so whoever feeds the graph checks them on the host.
void check_indices(std::string_view what, const Tensor& indices, std::int64_t count);

}  // namespace oribi::detail
