#include "hardware.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"

namespace oribi::opencl {
namespace {

constexpr std::size_t most_lanes = 128;

/// "1.2" of "OpenCL 1.2 Mesa" or "OpenCL C 1.2".
std::string version_in(const std::string& text) {
  const std::size_t start = std::min(text.find_first_of("0123456789"), text.size());
  return text.substr(start, text.find(' ', start) - start);
}

/// ORIBI_TEST_OPENCL lets one device take the paths of others.
void apply_test_switches(Hardware& hardware) {
  const std::string switches = environment("ORIBI_TEST_OPENCL").value_or("");
  const auto has = [&](const char* word) { return switches.find(word) != std::string::npos; };
  if (has("specialize")) hardware.specializes = hardware.always_specializes = true;
  if (has("long-indices")) hardware.always_indexes_in_64_bits = true;
  if (has("no-float64")) hardware.has_float64 = false;
}

Hardware describe_device(cl_platform_id platform, cl_device_id id, const std::string& name) {
  const auto info = api().GetDeviceInfo;
  const auto text = [&](cl_device_info what) { return text_info(info, id, what); };
  const auto bytes = [&](cl_device_info what) {
    return static_cast<std::int64_t>(number_info<cl_ulong>(info, id, what));
  };
  Hardware hardware;
  hardware.platform = platform;
  hardware.id = id;
  const auto type = number_info<cl_device_type>(info, id, CL_DEVICE_TYPE);
  hardware.facts = {name, text(CL_DEVICE_NAME), bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
                    "OpenCL " + version_in(text(CL_DEVICE_VERSION)), (type & CL_DEVICE_TYPE_GPU) != 0};
  hardware.platform_name = text_info(api().GetPlatformInfo, platform, CL_PLATFORM_NAME);
  hardware.driver = text(CL_DRIVER_VERSION);

  std::vector<std::size_t> sides(number_info<cl_uint>(info, id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(info(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides.size() * sizeof(std::size_t), sides.data(), nullptr),
        "to describe itself");
  const std::size_t group = std::min(sides.at(0), number_info<std::size_t>(info, id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  hardware.lanes = static_cast<int>(std::bit_floor(std::min(group, most_lanes)));
  hardware.compute_units = std::max(number_info<cl_uint>(info, id, CL_DEVICE_MAX_COMPUTE_UNITS), cl_uint{1});
  hardware.local_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  hardware.largest_block_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  hardware.sub_buffer_boundary =
      std::max(number_info<cl_uint>(info, id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, cl_uint{1});
  const auto has_extension = [all = text(CL_DEVICE_EXTENSIONS)](const char* wanted) {
    return all.find(wanted) != std::string::npos;
  };
  hardware.has_float64 = has_extension("cl_khr_fp64");
  constexpr cl_device_info nvidia_capability = 0x4000;  // CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV
  hardware.has_tf32 = has_extension("cl_nv_device_attribute_query") && hardware.platform_name == "NVIDIA CUDA" &&
                      number_info<cl_uint>(info, id, nvidia_capability) >= 8;
  hardware.rounds_correctly = (number_info<cl_device_fp_config>(info, id, CL_DEVICE_SINGLE_FP_CONFIG) &
                               CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  hardware.specializes = (type & CL_DEVICE_TYPE_CPU) == 0;
  apply_test_switches(hardware);

  if (version_in(text(CL_DEVICE_VERSION)) < "1.2") {
    hardware.problem = "its driver has " + hardware.facts.capability + ", and 1.2 is needed";
  } else if (number_info<cl_bool>(info, id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    hardware.problem = "its driver has no compiler";
  } else if (group < fewest_lanes) {
    hardware.problem = "its work-groups hold at most " + std::to_string(group) + " items, and 16 are needed";
  }
  return hardware;
}

std::vector<cl_platform_id> all_platforms() {
  cl_uint count = 0;
  if (api().GetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(api().GetPlatformIDs(count, platforms.data(), nullptr), "to list the platforms");
  return platforms;
}

std::vector<Hardware> devices_of(cl_platform_id platform, std::size_t number) {
  cl_uint count = 0;
  const cl_int status = api().GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "to list the devices");
  std::vector<cl_device_id> ids(count);
  check(api().GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "to list the devices");
  std::vector<Hardware> devices;
  devices.reserve(count);
  for (cl_device_id id : ids) {
    const std::string name = "opencl" + std::to_string(number) + ":" + std::to_string(devices.size());
    devices.push_back(describe_device(platform, id, name));
  }
  return devices;
}

Finding without_platforms() {
  Finding finding = loader_finding();
  finding.severity = Severity::note;
  finding.cause = "no OpenCL driver is registered";
  finding.fix = "install your card's driver with its OpenCL part, or PoCL (pocl-opencl-icd) to run OpenCL on the CPU";
  if (const std::optional<std::string> folder = environment("OCL_ICD_VENDORS")) {
    finding.cause += " in OCL_ICD_VENDORS, which is '" + *folder + "'";
    finding.fix = "unset it, or point it to a folder with the driver's .icd file";
  }
  return finding;
}

std::vector<Hardware> find_hardware() {
  const std::vector<cl_platform_id> platforms = all_platforms();
  if (platforms.empty()) throw std::runtime_error(without_platforms().explanation());
  std::vector<Hardware> all;
  std::string cause = "no OpenCL driver has found a device";
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    // One broken driver should not hide the devices of the others. `inspect_platforms` tells of it.
    try {
      for (Hardware& device : devices_of(platforms[i], i)) all.push_back(std::move(device));
    } catch (const std::runtime_error& error) {
      cause = error.what();
    }
  }
  if (all.empty()) throw std::runtime_error(cause + "; run `oribi doctor` to see the drivers");
  return all;
}

Finding platform_finding(cl_platform_id platform, std::size_t number, const std::string& subject) {
  Finding finding{.subject = subject};
  try {
    finding.version = version_in(text_info(api().GetPlatformInfo, platform, CL_PLATFORM_VERSION));
    finding.cause = text_info(api().GetPlatformInfo, platform, CL_PLATFORM_NAME);
    const std::vector<Hardware> devices = devices_of(platform, number);
    if (devices.empty()) {
      finding.severity = Severity::note;
      finding.cause += " has no device here";
    } else {
      finding.cause += ", driver " + devices.front().driver;
    }
    for (const Hardware& device : devices) {
      if (device.problem.empty()) continue;
      finding.severity = Severity::warning;
      finding.cause += "; " + device.facts.name + " cannot be used: " + device.problem;
      finding.fix = "update that driver";
    }
  } catch (const std::runtime_error& error) {
    finding.severity = Severity::error;
    finding.cause += (finding.cause.empty() ? "" : ": ") + std::string(error.what());
    finding.fix = "reinstall that driver, or remove it";
  }
  return finding;
}

}  // namespace

const std::vector<Hardware>& all_hardware() {
  static const auto& all = *new std::vector(find_hardware());
  return all;
}

void inspect_platforms(const Inspection& inspection) {
  inspection.begin("OpenCL");
  if (loader_finding().severity != Severity::ok) return inspection.add(loader_finding());
  const std::vector<cl_platform_id> platforms = all_platforms();
  inspection.add(platforms.empty() ? without_platforms() : loader_finding());
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    const std::string subject = "OpenCL platform " + std::to_string(i);
    inspection.begin(subject);
    inspection.add(platform_finding(platforms[i], i, subject));
  }
}

}  // namespace oribi::opencl
