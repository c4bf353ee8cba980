#include "oribi/device.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/device_list.hpp"
#include "core/device_state.hpp"
#include "core/modules.hpp"
#include "core/settings_state.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"

namespace oribi {
namespace {

using detail::DeviceState;

/// A family's name alone stands for its first GPU, or else its first device.
DeviceState& open_gpu(const std::string& name) {
  static std::mutex mutex;
  static auto& opened = *new std::map<std::string, DeviceState*>;
  const std::lock_guard lock(mutex);
  if (const auto found = opened.find(name); found != opened.end()) return *found->second;

  const std::string family = detail::family_of(name);
  const backend::Table& table = detail::load_module(family);
  const std::vector<backend::DeviceFacts> devices = detail::devices_of(table);
  auto chosen = std::ranges::find_if(devices, [&](const backend::DeviceFacts& device) {
    return name == family ? device.is_gpu : device.name == name;
  });
  if (name == family && chosen == devices.end()) chosen = devices.begin();
  if (chosen == devices.end()) detail::fail("there is no such device");
  if (!opened.contains(chosen->name)) {
    auto* const state = new DeviceState(chosen->name, table, static_cast<int>(chosen - devices.begin()));
    opened[chosen->name] = state;
  }
  return *(opened[name] = opened[chosen->name]);
}

struct AutomaticChoice {
  DeviceState* device;
  std::string reason;
};

const AutomaticChoice& automatic_choice() {
  static const AutomaticChoice choice = []() -> AutomaticChoice {
    try {
      return {&open_gpu("cuda"), "the first GPU"};
    } catch (const Error& error) {
      return {&detail::cpu_device(), detail::text("no GPU, because ", error.what())};
    }
  }();
  return choice;
}

std::string devices_here() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : list_devices()) names.push_back(device.name);
  return "the devices here are " + detail::join(names);
}

DeviceState& open_device(const std::string& name) {
  if (name == "cpu") return detail::cpu_device();
  if (name == "auto") return *automatic_choice().device;
  if (detail::family_of(name).empty()) {
    detail::fail("unknown device '", name, "'; the choices are auto, cpu, cuda, cuda:N, opencl and openclP:D, and ",
                 devices_here());
  }
  const auto refusal = [&](const Error& error) {
    return detail::text("cannot use device '", name, "': ", error.what(), " (", devices_here(), ")");
  };
  try {
    return open_gpu(name);
  } catch (const OutOfMemoryError& error) {
    throw OutOfMemoryError(refusal(error));
  } catch (const Error& error) {
    throw Error(refusal(error));
  }
}

}  // namespace

Device::Device() : state_(&detail::cpu_device()) {}

Device::Device(const std::string& name) : state_(&open_device(name)) {}

const std::string& Device::name() const { return state_->name(); }

bool Device::is_cpu() const { return state_ == &detail::cpu_device(); }

std::string Device::description() const {
  const char* details = nullptr;
  state_->check(state_->table().describe(state_->handle(), &detail::compute_settings().options, &details));
  std::string line = detail::text(name(), " (", details, "), ");
  const Settings current = settings();
  if (current.floatx == DType::float64) {
    line += "float64";
  } else if (is_cpu() && current.precision != "fp32") {
    line += detail::text("fp32 (", current.precision, " needs a GPU)");
  } else {
    line += current.precision;
  }
  if (current.deterministic) line += ", deterministic";
  if (current.device == "auto" && automatic_choice().device == state_) line += "; auto: " + automatic_choice().reason;
  return line;
}

MemoryStats Device::memory() const { return state_->pool().stats(); }

void Device::synchronize() const { state_->wait(state_->main_stream()); }

}  // namespace oribi
