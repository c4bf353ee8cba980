#include "device_list.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "builtins.hpp"
#include "modules.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/device.hpp"

namespace oribi {
namespace {

bool is_device_number(std::string_view digits) {
  return !digits.empty() && digits.size() < 10 &&
         std::ranges::all_of(digits, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace

std::string detail::family_of(const std::string& name) {
  if (name == "cpu" || name == "cuda" || name == "opencl") return name;
  const std::size_t colon = name.find(':');
  if (colon == std::string::npos || !is_device_number(name.substr(colon + 1))) return "";
  const std::string head = name.substr(0, colon);
  if (head == "cuda") return "cuda";
  constexpr std::string_view opencl = "opencl";
  return head.starts_with(opencl) && is_device_number(head.substr(opencl.size())) ? "opencl" : "";
}

std::vector<backend::DeviceFacts> detail::devices_of(const backend::Table& table) {
  std::int32_t count = 0;
  if (table.device_count(&count) != backend::Status::ok) fail(table.last_error());
  std::vector<backend::DeviceFacts> devices;
  for (std::int32_t index = 0; index < count; ++index) {
    backend::DeviceEntry entry;
    if (table.device_entry(index, &entry) != backend::Status::ok) fail(table.last_error());
    devices.push_back({entry.name, entry.hardware, entry.memory_bytes, entry.capability, entry.is_gpu});
  }
  return devices;
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> listed;
  const auto add = [&](const backend::Table& table) {
    for (const backend::DeviceFacts& device : detail::devices_of(table)) {
      listed.push_back({device.name, device.hardware, device.memory_bytes, device.capability});
    }
  };
  add(detail::cpu_backend());
  for (const char* family : detail::module_families) {
    try {
      add(detail::load_module(family));
    } catch (const Error&) {
      continue;  // It has none to offer; asking for one by name tells why.
    }
  }
  return listed;
}

}  // namespace oribi
