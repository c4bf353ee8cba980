#include "device_state.hpp"

#include "builtins.hpp"
#include "nvidia_driver.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

std::string cache_directory_if_any() {
  try {
    return path_text(cache_directory());
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

DeviceState::DeviceState(std::string name, const backend::Table& table, int index)
    : name_(std::move(name)), table_(&table) {
  const std::string cache = cache_directory_if_any();
  const backend::Host host{[](const char* line) { notice(line); }, cache.c_str()};
  check(table.open(index, &host, &handle_));
  main_stream_ = create_stream();
}

void DeviceState::check(backend::Status status) const {
  if (status == backend::Status::ok) return;
  const std::string message = text(name_, ": ", table_->last_error());
  if (status == backend::Status::out_of_memory) {
    throw OutOfMemoryError(message + other_memory_holders(name_, pool_.stats().bytes_reserved));
  }
  throw Error(message);
}

backend::Usage DeviceState::usage() const {
  backend::Usage result;
  check(table_->usage(handle_, &result));
  return result;
}

BackendObject DeviceState::create_stream() const {
  void* stream = nullptr;
  check(table_->create_stream(handle_, &stream));
  return {stream, {table_->destroy_stream, handle_}};
}

BackendObject DeviceState::create_event() const {
  void* event = nullptr;
  check(table_->create_event(handle_, &event));
  return {event, {table_->destroy_event, handle_}};
}

DeviceState& cpu_device() {
  return lasting([] { return DeviceState("cpu", cpu_backend(), 0); });
}

}  // namespace oribi::detail
