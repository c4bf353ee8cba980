#include "oribi/backend/device.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <new>
#include <utility>

#include "oribi/backend/per_thread.hpp"

namespace oribi::backend {
namespace {

std::string& thread_text() {
  thread_local PerThread<std::string> text;
  return *text;
}

template <class Function>
Status on_device(void* handle, Function&& function) noexcept {
  return guarded([&] {
    Device& device = *static_cast<Device*>(handle);
    device.activate();
    function(device);
  });
}

/// The C function for a method of Device that returns nothing.
template <auto method, class... Arguments>
Status forward(void* handle, Arguments... arguments) noexcept {
  return on_device(handle, [&](Device& device) { (device.*method)(arguments...); });
}

}  // namespace

double Device::time_kernel(const Kernel& kernel, const Address* addresses) {
  double least = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 5; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    kernel.run({addresses, this});
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

Status report_exception() noexcept {
  try {
    throw;
  } catch (const OutOfMemory& error) {
    thread_text() = error.what();
    return Status::out_of_memory;
  } catch (const std::bad_alloc&) {
    thread_text() = "out of memory";
    return Status::out_of_memory;
  } catch (const std::exception& error) {
    thread_text() = error.what();
  } catch (...) {
    thread_text() = "unknown error";
  }
  return Status::failed;
}

DeviceEntry entry_for(DeviceFacts facts) {
  thread_local PerThread<DeviceFacts> latest;
  const DeviceFacts& kept = *latest = std::move(facts);
  return {kept.name.c_str(), kept.hardware.c_str(), kept.memory_bytes, kept.capability.c_str(), kept.is_gpu};
}

Table device_functions(bool host_memory) {
  Table table{};
  table.version = abi_version;
  table.host_memory = host_memory;
  table.last_error = [] { return thread_text().c_str(); };
  table.describe = [](void* handle, const Options* options, const char** text) {
    return on_device(handle, [&](Device& device) { *text = (thread_text() = device.describe(*options)).c_str(); });
  };
  table.usage = [](void* handle, Usage* usage) {
    return on_device(handle, [&](Device& device) { *usage = device.usage(); });
  };
  table.allocate = [](void* handle, std::int64_t bytes, bool pinned, void** memory) {
    return on_device(handle, [&](Device& device) { *memory = device.allocate(bytes, pinned); });
  };
  table.release = forward<&Device::release>;
  table.upload = forward<&Device::upload>;
  table.download = forward<&Device::download>;
  table.create_stream = [](void* handle, void** stream) {
    return on_device(handle, [&](Device& device) { *stream = device.create_stream(); });
  };
  table.destroy_stream = forward<&Device::destroy_stream>;
  table.wait_stream = forward<&Device::wait_stream>;
  table.create_event = [](void* handle, void** event) {
    return on_device(handle, [&](Device& device) { *event = device.create_event(); });
  };
  table.destroy_event = forward<&Device::destroy_event>;
  table.record_event = forward<&Device::record_event>;
  table.wait_event = forward<&Device::wait_event>;
  table.claims = [](void* handle, const Node* node, Precision precision) {
    return static_cast<Device*>(handle)->claims(*node, precision);
  };
  table.has_bfloat16 = [](void* handle) { return static_cast<Device*>(handle)->has_bfloat16(); };
  table.compile = [](void* handle, const Graph* graph, const Options* options, void** program, ProgramInfo* info) {
    return on_device(handle, [&](Device& device) {
      std::unique_ptr<Program> compiled = device.compile(*graph, *options);
      *info = compiled->info();
      *program = compiled.release();
    });
  };
  table.destroy_program = [](void* handle, void* program) {
    return on_device(handle, [&](Device&) { delete static_cast<Program*>(program); });
  };
  table.prepare = [](void* handle, void* stream, void* program, const Address* addresses) {
    return on_device(handle,
                     [&](Device& device) { device.prepare(*static_cast<Program*>(program), {addresses, stream}); });
  };
  table.run = [](void* handle, void* stream, void* program, const Address* addresses) {
    return on_device(handle, [&](Device& device) { device.run(*static_cast<Program*>(program), {addresses, stream}); });
  };
  table.capture = [](void* handle, void* stream, void* program, const Address* addresses, void** captured) {
    return on_device(handle, [&](Device& device) {
      *captured = device.capture(*static_cast<Program*>(program), {addresses, stream});
    });
  };
  table.replay = forward<&Device::replay>;
  table.destroy_capture = forward<&Device::destroy_capture>;
  table.time_kernel = [](void* handle, void* program, std::int64_t kernel, const Address* addresses, double* seconds) {
    return on_device(handle, [&](Device& device) {
      *seconds = device.time_kernel(static_cast<Program*>(program)->kernels().at(kernel), addresses);
    });
  };
  table.connect = [](void* handle, const Ranks* ranks, void** link, const char** text) {
    return on_device(handle, [&](Device& device) {
      const Connection connection = device.connect(*ranks);
      *link = connection.link;
      *text = (thread_text() = connection.text).c_str();
    });
  };
  return table;
}

}  // namespace oribi::backend
