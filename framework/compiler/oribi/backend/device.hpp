// Lets a backend be a C++ class that throws: `make_table` turns it into the C function table.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "oribi/backend/abi.hpp"
#include "oribi/backend/program.hpp"
#include "oribi/backend/setup.hpp"

namespace oribi::backend {

/// Thrown, like std::bad_alloc, to report Status::out_of_memory.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What Table::connect gives.
struct Connection {
  void* link = nullptr;
  std::string text;
};

/// The functions of Table, which describes them. The defaults suit a device that finishes its work in the call.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// Runs before every other call, on the calling thread.
  virtual void activate() {}
  virtual std::string describe(const Options& options) = 0;
  virtual Usage usage() { return {}; }

  virtual void* allocate(std::int64_t bytes, bool pinned) = 0;
  virtual void release(void* memory, bool pinned) = 0;
  virtual void upload(void* stream, Address to, const void* from, std::int64_t bytes) = 0;
  virtual void download(void* stream, void* to, Address from, std::int64_t bytes) = 0;

  virtual void* create_stream() { return this; }
  virtual void destroy_stream(void* /*stream*/) {}
  virtual void wait_stream(void* /*stream*/) {}
  virtual void* create_event() { return this; }
  virtual void destroy_event(void* /*event*/) {}
  virtual void record_event(void* /*stream*/, void* /*event*/) {}
  virtual void wait_event(void* /*stream*/, void* /*event*/) {}

  virtual bool claims(const Node& /*composite*/, Precision /*precision*/) const noexcept { return false; }
  virtual bool has_bfloat16() const noexcept { return false; }
  virtual std::unique_ptr<Program> compile(const Graph& graph, const Options& options) = 0;
  virtual void prepare(const Program& program, const Launch& launch) { program.prepare(launch); }
  virtual void run(const Program& program, const Launch& launch) { program.run(launch); }
  virtual void* capture(const Program& /*program*/, const Launch& /*launch*/) { return nullptr; }
  virtual void replay(void* /*stream*/, void* /*captured*/, std::int64_t /*times*/) {}
  virtual void destroy_capture(void* /*captured*/) {}
  virtual double time_kernel(const Kernel& kernel, const Address* addresses);
  virtual Connection connect(const Ranks& /*ranks*/) { return {nullptr, "this kind of device has no other way"}; }
};

/// Keeps the exception in flight as the thread's last error.
Status report_exception() noexcept;

template <class Function>
Status guarded(Function&& function) noexcept {
  try {
    function();
    return Status::ok;
  } catch (...) {
    return report_exception();
  }
}

/// A table with the functions that take a device.
Table device_functions(bool host_memory);

/// Keeps the facts as the thread's last, which the entry points into.
DeviceEntry entry_for(DeviceFacts facts);

/// `Backend` derives from Device and has a constructor from (index, Host), `static int count()`,
/// `static DeviceFacts facts(int index)` and `static void inspect(const Inspection&)`.
/// Devices are never closed: tensors in static storage may outlive any moment at which that could be done.
template <class Backend>
Table make_table(bool host_memory) {
  Table table = device_functions(host_memory);
  table.device_count = [](std::int32_t* count) { return guarded([&] { *count = Backend::count(); }); };
  table.device_entry = [](std::int32_t index, DeviceEntry* entry) {
    return guarded([&] { *entry = entry_for(Backend::facts(index)); });
  };
  table.inspect = [](const Inspector* inspector) { return guarded([&] { Backend::inspect(Inspection(*inspector)); }); };
  table.open = [](std::int32_t index, const Host* host, void** device) {
    return guarded([&] { *device = static_cast<Device*>(new Backend(index, *host)); });
  };
  return table;
}

}  // namespace oribi::backend
