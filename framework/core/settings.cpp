#include "oribi/settings.hpp"

#include <atomic>
#include <mutex>

#include "core/device_state.hpp"
#include "core/settings_state.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

struct SettingsStore {
  std::mutex mutex;
  Settings current;
  std::optional<Device> limited_device;
  std::atomic<std::uint64_t> generation{1};
};

SettingsStore& settings_store() {
  static SettingsStore store;
  return store;
}

Settings with_changes(Settings next, const SettingChanges& changes) {
  const auto change = [](auto& field, const auto& value) { field = value.value_or(field); };
  change(next.device, changes.device);
  change(next.cudnn, changes.cudnn);
  change(next.precision, changes.precision);
  change(next.floatx, changes.floatx);
  change(next.deterministic, changes.deterministic);
  change(next.deterministic_backward_filter, changes.deterministic_backward_filter);
  change(next.deterministic_backward_data, changes.deterministic_backward_data);
  change(next.threads, changes.threads);
  change(next.memory_limit, changes.memory_limit);
  return next;
}

void check_settings(const Settings& next) {
  constexpr int most_threads = 1024;
  detail::check_choice("cudnn setting", next.cudnn, {"auto", "on", "off"});
  detail::check_choice("precision", next.precision, {"fp32", "tf32", "bf16"});
  if (!is_floating(next.floatx)) detail::fail("floatx must be float32 or float64, not ", next.floatx);
  if (next.threads < 0 || next.threads > most_threads) {
    detail::fail("threads must be from 1 to ", most_threads, ", or 0 for every core, not ", next.threads);
  }
  if (next.memory_limit < 0) detail::fail("memory_limit must be 0 or more bytes, not ", next.memory_limit);
}

backend::Options options_of(const Settings& current) {
  backend::Options options;
  if (current.precision == "tf32") options.precision = backend::Precision::tf32;
  if (current.precision == "bf16") options.precision = backend::Precision::bf16;
  if (current.cudnn != "auto") options.cudnn = current.cudnn == "on" ? backend::Cudnn::on : backend::Cudnn::off;
  options.threads = current.threads > 0 ? current.threads : detail::usable_cores();
  options.deterministic = current.deterministic;
  options.deterministic_backward_filter = current.deterministic || current.deterministic_backward_filter;
  options.deterministic_backward_data = current.deterministic || current.deterministic_backward_data;
  return options;
}

}  // namespace

Settings settings() {
  const std::lock_guard lock(settings_store().mutex);
  return settings_store().current;
}

void configure(const SettingChanges& changes) {
  SettingsStore& store = settings_store();
  const std::lock_guard lock(store.mutex);
  const Settings next = with_changes(store.current, changes);
  check_settings(next);
  std::optional<Device> device;
  if (next.device != "auto" || next.memory_limit > 0) device = Device(next.device);

  if (store.limited_device) store.limited_device->state().pool().set_limit(0);
  if (device) device->state().pool().set_limit(next.memory_limit);
  store.limited_device = device;
  store.current = next;
  ++store.generation;
}

std::string version() { return ORIBI_VERSION; }

const detail::ComputeSettings& detail::compute_settings() {
  thread_local ComputeSettings copy;
  SettingsStore& store = settings_store();
  if (copy.generation != store.generation.load(std::memory_order_acquire)) {
    const std::lock_guard lock(store.mutex);
    copy = {store.generation, options_of(store.current), store.current.floatx};
  }
  return copy;
}

}  // namespace oribi
