#include "oribi/device.hpp"

#include <charconv>
#include <map>
#include <mutex>

#include "core/device_state.hpp"
#include "core/modules.hpp"
#include "core/settings_state.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"

namespace oribi {
namespace {

using detail::DeviceState;

DeviceState& open_gpu(const std::string& family, int index) {
  static std::mutex mutex;
  static auto& opened = *new std::map<std::string, DeviceState>;
  const std::lock_guard lock(mutex);
  const std::string name = detail::text(family, ':', index);
  if (const auto found = opened.find(name); found != opened.end()) return found->second;

  const backend::Table& table = detail::load_module(family);
  std::int32_t count = 0;
  if (table.device_count(&count) != backend::Status::ok) detail::fail(table.last_error());
  if (index >= count) {
    std::vector<std::string> names{"cpu"};
    for (int other = 0; other < count; ++other) names.push_back(detail::text(family, ':', other));
    detail::fail("the devices here are ", detail::join(names));
  }
  return opened.try_emplace(name, name, table, index).first->second;
}

struct AutomaticChoice {
  DeviceState* device;
  std::string reason;
};

const AutomaticChoice& automatic_choice() {
  static const AutomaticChoice choice = []() -> AutomaticChoice {
    try {
      return {&open_gpu("cuda", 0), "the first GPU"};
    } catch (const Error& error) {
      return {&detail::cpu_device(), detail::text("no GPU, because ", error.what())};
    }
  }();
  return choice;
}

/// N in "cuda:N", 0 for "cuda", else -1.
int cuda_index(std::string_view name) {
  constexpr std::string_view prefix = "cuda:";
  if (name == "cuda") return 0;
  if (!name.starts_with(prefix)) return -1;
  int index = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data() + prefix.size(), end, index).ptr == end ? index : -1;
}

DeviceState& open_device(const std::string& name) {
  if (name == "cpu") return detail::cpu_device();
  if (name == "auto") return *automatic_choice().device;
  const int index = cuda_index(name);
  if (index < 0) detail::fail("unknown device '", name, "'; the choices are auto, cpu, cuda and cuda:N");
  try {
    return open_gpu("cuda", index);
  } catch (const Error&) {
    detail::rethrow_with_context("cannot use device '" + name + "'");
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

Device default_device() { return Device(settings().device); }

}  // namespace oribi
