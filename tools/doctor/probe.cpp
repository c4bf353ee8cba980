// The doctor's child process.
#include "oribi/detail/diagnostics.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "builtins.hpp"
#include "device_list.hpp"
#include "modules.hpp"
#include "nvidia_driver.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"
#include "records.hpp"
#include "trials.hpp"

namespace oribi::detail {
namespace {

const backend::Table& table_of_family(const std::string& family) {
  return family == "cpu" ? cpu_backend() : load_module(family);
}

void probe_driver() {
  const backend::Finding driver = examine_driver();
  write_finding(driver);
  if (driver.severity != backend::Severity::ok) return;
  for (const backend::Finding& card : examine_cards()) write_finding(card);
}

void probe_libraries(const std::string& family) {
  const backend::Table& table = table_of_family(family);
  if (family != "cpu") {
    write_finding(
        {.subject = "module", .version = version(), .path = path_text(*find_module_file(module_file(family)))});
  }
  const backend::Inspector inspector{
      nullptr, [](void*, const char* subject) { write_record(RecordKind::begin, {subject}); },
      [](void*, const backend::FindingEntry* entry) {
        write_finding({entry->subject, entry->severity, entry->version, entry->path, entry->cause, entry->fix});
      }};
  if (table.inspect(&inspector) != backend::Status::ok) fail(table.last_error());
}

void probe_devices(const std::string& family) {
  for (const backend::DeviceFacts& device : devices_of(table_of_family(family))) {
    write_record(RecordKind::device, {device.name, device.hardware, text(device.memory_bytes), device.capability});
  }
}

Device probed_device(const std::string& name) { return name == "cpu" ? Device() : module_device(name); }

void dispatch_probe(const std::string& probe, const std::string& target, const std::string& blas_path) {
  configure({.device = "cpu", .cudnn = probe == "cudnn" ? "on" : "off"});
  if (probe == "driver") {
    probe_driver();
  } else if (probe == "libraries") {
    probe_libraries(target);
  } else if (probe == "devices") {
    probe_devices(target);
  } else if (probe == "compute") {
    const Device device = probed_device(target);
    try_convolution(device, "a convolution with its gradients");
    try_product(device);
  } else if (probe == "cudnn") {
    try_convolution(probed_device(target), "cuDNN's convolution with its gradients");
  } else if (probe == "time-blas") {
    time_blas(target);
  } else {
    time_device(probed_device(target), blas_path);
  }
}

}  // namespace

void run_probe(const std::vector<std::string>& words) {
  if (words.size() != 4 || words[0] != version()) {
    std::fprintf(stderr, "this program only serves the doctor of oribi %s\n", version().c_str());
    std::_Exit(2);
  }
  std::string failure;
  try {
    dispatch_probe(words[1], words[2], words[3]);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  write_record(RecordKind::end, {failure});
  std::_Exit(0);  // A broken library may hang in its exit handlers too.
}

}  // namespace oribi::detail
