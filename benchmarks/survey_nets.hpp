// Nets that between them have the layers, losses and optimizers that the examples lack.
#pragma once

#include <map>
#include <oribi/oribi.hpp>
#include <string>

namespace survey {

/// In an epoch. It is a multiple of those that a GPU launches at once.
inline constexpr std::int64_t steps = 128;

/// A compiled model, and random data for it.
struct Workload {
  oribi::Model model;
  oribi::Tensor x, y;
  std::int64_t batch_size;
};

std::map<std::string, Workload (*)()> nets();

}  // namespace survey
