#include "oribi/device.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "device_list.hpp"
#include "device_state.hpp"
#include "local_rank.hpp"
#include "modules.hpp"
#include "nvidia_driver.hpp"
#include "oribi/detail/device_kind.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"
#include "settings_state.hpp"

namespace oribi {
namespace {

using detail::DeviceState;

/// Where the CUDA module is missing or cannot count, a fault of the driver is the better explanation.
std::vector<backend::DeviceFacts> offered_devices(const std::string& family) {
  if (family == "cuda" && !detail::find_module_file(detail::module_file(family))) {
    if (const auto driver = detail::absent_driver()) {
      detail::fail(driver->explanation(), "; this build also lacks ", detail::module_file(family));
    }
  }
  const backend::Table& table = detail::load_module(family);
  try {
    return detail::devices_of(table);
  } catch (const Error&) {
    if (family != "cuda") throw;
    const backend::Finding driver = detail::examine_driver();
    if (driver.severity == backend::Severity::ok) throw;
    detail::fail(driver.explanation());
  }
}

/// Likewise where a card does not open, because it is too old or others have filled it.
DeviceState* new_device(const std::string& name, int index) {
  const std::string family = detail::family_of(name);
  try {
    return new DeviceState(name, detail::load_module(family), index);
  } catch (const Error&) {
    if (family != "cuda") throw;
    for (const backend::Finding& card : detail::examine_cards()) {
      if (card.subject != name) continue;
      if (card.is_error()) detail::fail(card.explanation());
      throw OutOfMemoryError(card.explanation());
    }
    throw;
  }
}

/// The first GPU, or else the first device. The ranks on a machine take its GPUs in turn.
std::int64_t usual_device(const std::vector<backend::DeviceFacts>& devices) {
  std::vector<std::int64_t> gpus;
  for (std::int64_t i = 0; i < std::ssize(devices); ++i) {
    if (devices[i].is_gpu) gpus.push_back(i);
  }
  return gpus.empty() ? 0 : gpus[detail::local_rank() % gpus.size()];
}

/// A family's name alone stands for its usual device.
DeviceState& open_gpu(const std::string& name) {
  const std::lock_guard lock(detail::lasting([] { return detail::LongMutex(); }));
  auto& opened = detail::lasting([] { return std::map<std::string, DeviceState*>(); });
  if (const auto found = opened.find(name); found != opened.end()) return *found->second;

  const std::string family = detail::family_of(name);
  const std::vector<backend::DeviceFacts> devices = offered_devices(family);
  const auto chosen = name == family ? devices.begin() + usual_device(devices)
                                     : std::ranges::find(devices, name, &backend::DeviceFacts::name);
  if (chosen == devices.end()) detail::fail("there is no such device");
  if (!opened.contains(chosen->name)) {
    auto* const state = new_device(chosen->name, static_cast<int>(chosen - devices.begin()));
    opened[chosen->name] = state;
  }
  return *(opened[name] = opened[chosen->name]);
}

struct AutomaticChoice {
  DeviceState* device;
  std::string reason;
};

const AutomaticChoice& automatic_choice() {
  return detail::lasting([]() -> AutomaticChoice {
    bool has_cards = false;
    try {
      has_cards = !offered_devices("cuda").empty();
      return {&open_gpu("cuda"), detail::local_rank() == 0 ? "the first GPU" : "by the local rank"};
    } catch (const Error& error) {
      // If a card that the driver can use does not open, the fault is this build's, and the CPU would hide it.
      if (const auto card = has_cards ? detail::usable_card(detail::local_rank()) : std::nullopt) {
        return {&Device(*card).state(), "the first GPU that works"};
      }
      const std::string why = error.what();  // Every run would repeat the fix, also to those who have no GPU.
      return {&detail::cpu_device(), "no GPU, because " + why.substr(0, why.find("; ")) + " (see 'oribi doctor')"};
    }
  });
}

std::string devices_here() {
  return "the devices here are " + detail::join(detail::mapped(list_devices(), &DeviceInfo::name));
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

Device detail::module_device(const std::string& name) { return Device(open_gpu(name)); }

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

bool detail::is_gpu(const Device& device) {
  return std::ranges::any_of(devices_of(device.state().table()), [&](const backend::DeviceFacts& facts) {
    return facts.name == device.name() && facts.is_gpu;
  });
}

MemoryStats Device::memory() const { return state_->pool().stats(); }

void Device::synchronize() const { state_->wait(state_->main_stream()); }

}  // namespace oribi
