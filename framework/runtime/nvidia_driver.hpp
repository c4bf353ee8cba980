// Why NVIDIA's driver offers no usable GPU. The doctor and the library's own errors both come from here. It is in the
// core because a build without the CUDA module must be able to tell too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oribi/backend/setup.hpp"

namespace oribi::detail {

/// Why the driver's library does not load. Unlike the others, this does not start CUDA.
std::optional<backend::Finding> absent_driver();

/// Ok if the driver starts, is new enough and shows a GPU.
backend::Finding examine_driver();

/// A finding for each card that is too old, or that other processes have filled. Its subject is the device's name.
std::vector<backend::Finding> examine_cards();

/// The name of a card that has no such finding and that the driver opens, looking from number `first` on and round.
std::optional<std::string> usable_card(std::int64_t first);

/// To end a message that a device is out of memory: who holds it, if it is a CUDA GPU and others hold more of it than
/// oribi's `own_bytes`. Else "".
std::string other_memory_holders(const std::string& device, std::int64_t own_bytes);

}  // namespace oribi::detail
