#include "libraries/opencl.hpp"

#include <stdexcept>

#include "oribi/backend/device.hpp"
#include "oribi/backend/shared_library.hpp"

namespace oribi::opencl {
namespace {

struct Loader {
  Api functions;
  Finding finding{.subject = "OpenCL"};

  Loader() {
    try {
      const SharedLibrary library({library_name("libOpenCL.so.1", "OpenCL.dll")});
      finding.path = library.path();
#define ORIBI_BIND(name) library.bind("cl" #name, functions.name);
      ORIBI_OPENCL_FUNCTIONS(ORIBI_BIND)
#undef ORIBI_BIND
    } catch (const std::runtime_error& error) {
      const bool is_absent = finding.path.empty();
      finding.severity = is_absent ? Severity::note : Severity::error;
      finding.cause = std::string(is_absent ? "there is no OpenCL loader (" : "the loader is older than OpenCL 1.2 (") +
                      error.what() + ")";
      finding.fix = "install your card's current driver, and on Debian or Ubuntu the package ocl-icd-libopencl1";
    }
  }
};

const Loader& loader() {
  static const Loader& loaded = *new Loader;
  return loaded;
}

}  // namespace

const Finding& loader_finding() { return loader().finding; }

const Api& api() {
  const Loader& loaded = loader();
  if (loaded.finding.severity != Severity::ok) throw std::runtime_error(loaded.finding.explanation());
  return loaded.functions;
}

std::string status_text(cl_int status) {
  const std::string number = std::to_string(status);
  switch (status) {
#define ORIBI_NAME(name) \
  case name:             \
    return #name " (" + number + ")";
    ORIBI_NAME(CL_DEVICE_NOT_AVAILABLE)
    ORIBI_NAME(CL_COMPILER_NOT_AVAILABLE)
    ORIBI_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    ORIBI_NAME(CL_OUT_OF_RESOURCES)
    ORIBI_NAME(CL_OUT_OF_HOST_MEMORY)
    ORIBI_NAME(CL_BUILD_PROGRAM_FAILURE)
    ORIBI_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    ORIBI_NAME(CL_INVALID_VALUE)
    ORIBI_NAME(CL_INVALID_COMMAND_QUEUE)
    ORIBI_NAME(CL_INVALID_KERNEL_NAME)
    ORIBI_NAME(CL_INVALID_ARG_SIZE)
    ORIBI_NAME(CL_INVALID_KERNEL_ARGS)
    ORIBI_NAME(CL_INVALID_WORK_GROUP_SIZE)
    ORIBI_NAME(CL_INVALID_WORK_ITEM_SIZE)
    ORIBI_NAME(CL_INVALID_BUFFER_SIZE)
    ORIBI_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
#undef ORIBI_NAME
    default:
      return "error " + number;
  }
}

void check(cl_int status, const char* doing) {
  if (status == CL_SUCCESS) return;
  const std::string message = std::string("OpenCL failed ") + doing + ": " + status_text(status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

}  // namespace oribi::opencl
