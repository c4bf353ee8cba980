#pragma once

#include <functional>
#include <optional>

#include "runtime.hpp"

namespace oribi::cuda {

/// The seconds that the kernels take when they are replayed back to back.
double time_kernels(const std::vector<Kernel>& kernels, const Address* addresses);

/// Times the program that `compile` makes for a copy of `node` on memory of its own. Empty if there is no room for
/// that.
std::optional<double> time_alone(const Node& node, const Options& options,
                                 const std::function<std::unique_ptr<Program>(ProgramBuilder&, const Node&)>& compile);

}  // namespace oribi::cuda
