// Stands in for the CUDA module: its real diagnoses, around the lazy device. It claims versions that no machine has, so
// that the system's libraries never take the place of a stand-in that a test has removed.
#include <stdexcept>

#include "libraries/diagnoses.hpp"
#include "libraries/loading.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {

const Toolkit& built_with() {
  static const Toolkit toolkit{93000, 991400, "", "90a"};
  return toolkit;
}

namespace {

using namespace backend;

const Table& lazy_table() {
  EntryPoint entry = nullptr;
  SharedLibrary({environment("STAND_IN_LAZY_DEVICE").value_or("")}).bind(entry_point_name, entry);
  return *entry(abi_version);
}

thread_local std::string last_failure;

/// Keeps the message where the table's `last_error` finds it.
Status attempt(void (*action)()) {
  const Status status = guarded(action);
  last_failure = status == Status::ok ? "" : device_functions(false).last_error();
  return status;
}

/// As CUDA's runtime does, it only says that it failed.
void start_runtime() {
  const SharedLibrary driver({"libcuda.so.1"});
  int (*start)(unsigned) = nullptr;
  int (*get_version)(int*) = nullptr;
  driver.bind("cuInit", start);
  driver.bind("cuDriverGetVersion", get_version);
  int version = 0;
  if (start(0) != 0 || get_version(&version) != 0 || version < 13000) throw std::runtime_error("CUDA failed");
}

void open_card() {
  const std::string fault = environment("STAND_IN_FAULT").value_or("");
  if (fault == "no_code") throw std::runtime_error(missing_code_diagnosis(86));
  if (fault == "new_ptx") throw std::runtime_error(unusable_ptx_diagnosis(86, "too new"));
  if (fault == "busy") throw std::runtime_error("CUDA failed to open the GPU: busy");
  if (fault == "full") throw OutOfMemory("CUDA failed to open the GPU: out of memory");
}

bool has_old_first_card() { return environment("STAND_IN_FAULT") == "old_first"; }

Table stand_in_table() {
  Table table = lazy_table();
  table.last_error = [] { return last_failure.empty() ? lazy_table().last_error() : last_failure.c_str(); };
  table.device_count = [](std::int32_t* count) {
    *count = has_old_first_card() ? 2 : 1;
    return attempt(start_runtime);
  };
  table.inspect = [](const Inspector* inspector) {
    return guarded([&] { inspect_libraries(Inspection(*inspector)); });
  };
  table.device_entry = [](std::int32_t index, DeviceEntry* entry) {
    const Status status = lazy_table().device_entry(0, entry);
    if (index == 1) entry->name = "cuda:1";
    return status;
  };
  table.open = [](std::int32_t index, const Host* host, void** device) {
    if (index == 0 && has_old_first_card())
      return attempt([] { throw std::runtime_error(missing_code_diagnosis(61)); });
    const Status status = attempt(open_card);
    return status == Status::ok ? lazy_table().open(0, host, device) : status;
  };
  table.compile = [](void* device, const Graph* graph, const Options* options, void** program, ProgramInfo* info) {
    const auto load_libraries = [] {
      load_nvrtc();
      load_cublas();
      load_cudnn();
    };
    const Status status = options->cudnn == Cudnn::on ? attempt(load_libraries) : Status::ok;
    return status == Status::ok ? lazy_table().compile(device, graph, options, program, info) : status;
  };
  if (environment("STAND_IN_FAULT") == "idle") {
    table.run = [](void*, void*, void*, const Address*) { return Status::ok; };
  }
  if (environment("STAND_IN_FAULT") == "no_room") {
    table.allocate = [](void*, std::int64_t, bool, void**) { return Status::out_of_memory; };
  }
  return table;
}

}  // namespace
}  // namespace oribi::cuda

extern "C" const oribi::backend::Table* oribi_backend(std::uint32_t /*version*/) {
  static const oribi::backend::Table table = oribi::cuda::stand_in_table();
  return &table;
}
