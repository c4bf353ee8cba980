// The devices that the backends offer, by name.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "oribi/backend/setup.hpp"
#include "oribi/device.hpp"

namespace oribi::detail {

/// Those that are modules.
inline constexpr std::array module_families{"cuda", "opencl"};

/// The family of a well-formed device name, such as "cuda" for "cuda:1"; else "".
std::string family_of(const std::string& name);

/// In the order of their indices. Throws with the cause if the backend cannot count them.
std::vector<backend::DeviceFacts> devices_of(const backend::Table& table);

/// Opens a device of a module. Throws with the cause and the fix alone, where Device(name) adds the name and the
/// choices.
Device module_device(const std::string& name);

}  // namespace oribi::detail
