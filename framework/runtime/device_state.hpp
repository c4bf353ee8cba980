// An open device, and owners for the backend's objects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "memory_pool.hpp"
#include "oribi/backend/abi.hpp"

namespace oribi::detail {

/// Gives a stream, event, program or captured back to its backend.
struct BackendDeleter {
  backend::Status (*destroy)(void*, void*) = nullptr;
  void* device = nullptr;
  void operator()(void* object) const { destroy(device, object); }
};
using BackendObject = std::unique_ptr<void, BackendDeleter>;

/// Lives until the process ends.
class DeviceState {
 public:
  DeviceState(std::string name, const backend::Table& table, int index);

  const std::string& name() const { return name_; }
  const backend::Table& table() const { return *table_; }
  void* handle() const { return handle_; }
  bool is_host() const { return table_->host_memory; }
  MemoryPool& pool() { return pool_; }
  /// Where eager ops and training run.
  void* main_stream() const { return main_stream_.get(); }

  /// Throws the backend's message unless the status is ok.
  void check(backend::Status status) const;
  backend::Usage usage() const;

  BackendObject create_stream() const;
  BackendObject create_event() const;
  void wait(void* stream) const { check(table_->wait_stream(handle_, stream)); }
  void record_event(void* stream, void* event) const { check(table_->record_event(handle_, stream, event)); }
  /// A null stream makes the calling thread wait.
  void wait_event(void* stream, void* event) const { check(table_->wait_event(handle_, stream, event)); }

 private:
  std::string name_;
  const backend::Table* table_;
  void* handle_ = nullptr;
  BackendObject main_stream_;
  MemoryPool pool_{*this};
};

DeviceState& cpu_device();

}  // namespace oribi::detail
