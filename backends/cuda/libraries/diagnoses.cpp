#include "libraries/diagnoses.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>

#include "libraries/loading.hpp"

namespace oribi::cuda {
namespace {

using backend::Finding;
using backend::Inspection;
using backend::Severity;
using backend::SharedLibrary;

/// Empty if the library cannot be used; an examination has then reported why.
using Examined = std::optional<SharedLibrary>;

int cuda_major() { return built_with().cuda_version / 1000; }
int cudnn_major() { return built_with().cudnn_version / 10000; }
std::string cuda_name() { return "CUDA " + std::to_string(cuda_major()); }

/// Notes in `finding` where the file was found, or why it was not.
Examined try_loading(const std::string& file, Finding& finding, const std::string& beside = "") {
  try {
    SharedLibrary library = load_nvidia_library(file, beside);
    finding.path = library.path();
    return library;
  } catch (const std::runtime_error& error) {
    const std::string reasons = error.what();
    finding.cause = file + " is missing or does not load (" + reasons.substr(0, reasons.find("; ")) + ")";
    return std::nullopt;
  }
}

Examined refuse(const Inspection& inspection, Finding finding, Severity severity, const std::string& fix) {
  finding.severity = severity;
  finding.fix = fix;
  inspection.add(finding);
  return std::nullopt;
}

/// Such as "13.1.0" from a function like cublasGetProperty, or "".
std::string version_by_property(const SharedLibrary& library, const char* function) {
  int (*get_property)(int, int*) = nullptr;
  if (!library.try_bind(function, get_property)) return "";
  std::string text;
  for (const int property : {0, 1, 2}) {
    int number = 0;
    if (get_property(property, &number) != 0) return "";
    text += (property == 0 ? "" : ".") + std::to_string(number);
  }
  return text;
}

/// The result of a function like cudnnGetVersion, or 0 if there is none.
int number_from(const SharedLibrary& library, const char* function) {
  std::size_t (*get)() = nullptr;
  return library.try_bind(function, get) ? static_cast<int>(get()) : 0;
}

Examined examine_cublas(const Inspection& inspection) {
  const std::string fix = "take cuBLAS and cuBLASLt from one " + cuda_name() +
                          " install: run scripts/setup-cuda, or put such a folder first in LD_LIBRARY_PATH";
  inspection.begin("cuBLAS");
  Finding whole{.subject = "cuBLAS"};
  Examined library = try_loading(nvidia_file("cublas", cuda_major()), whole);
  if (!library) return refuse(inspection, whole, Severity::error, fix);
  whole.version = version_by_property(*library, "cublasGetProperty");
  inspection.add(whole);

  inspection.begin("cuBLASLt");
  Finding light{.subject = "cuBLASLt"};
  const Examined part = try_loading(nvidia_file("cublasLt", cuda_major()), light, whole.path);
  if (!part) return refuse(inspection, light, Severity::error, fix);
  light.version = version_by_property(*part, "cublasLtGetProperty");
  if (light.version != whole.version) {
    light.cause = "cuBLAS " + whole.version + " at " + whole.path + " does not match cuBLASLt " + light.version +
                  " at " + light.path;
    return refuse(inspection, light, Severity::error, fix);
  }
  inspection.add(light);
  return library;
}

Examined examine_nvrtc(const Inspection& inspection) {
  const std::string fix = "run scripts/setup-cuda, or add the folder of " + cuda_name() + "'s NVRTC to LD_LIBRARY_PATH";
  const std::string major = std::to_string(cuda_major());
  inspection.begin("NVRTC");
  Finding whole{.subject = "NVRTC"};
  Examined library = try_loading(backend::library_name("libnvrtc.so." + major, "nvrtc64_" + major + "0_0.dll"), whole);
  if (!library) return refuse(inspection, whole, Severity::error, fix);
  int (*get_version)(int*, int*) = nullptr;
  std::array<int, 2> version{cuda_major(), 0};
  if (library->try_bind("nvrtcVersion", get_version)) get_version(version.data(), &version[1]);
  const std::string minor = std::to_string(version[1]);
  whole.version = std::to_string(version[0]) + "." + minor;

  // NVRTC asks for this by name when it compiles, and does not look in its own folder.
  const std::string builtins =
      backend::library_name("libnvrtc-builtins.so." + whole.version, "nvrtc-builtins64_" + major + minor + ".dll");
  if (Finding part; !try_loading(builtins, part, whole.path)) {
    whole.cause = part.cause;
    return refuse(inspection, whole, Severity::error, fix);
  }
  inspection.add(whole);
  return library;
}

/// Before version 9, the major number counted thousands.
std::string cudnn_version_text(int version) {
  const int unit = version < 10000 ? 1000 : 10000;
  return std::to_string(version / unit) + "." + std::to_string(version % unit / 100) + "." +
         std::to_string(version % 100);
}

std::string cudnn_name() { return "cuDNN " + std::to_string(cudnn_major()) + " for " + cuda_name(); }

std::string matching_cudnn_fix() {
  return "put one matching " + cudnn_name() + " first in LD_LIBRARY_PATH, or run scripts/setup-cuda";
}

std::string built_and_found(const std::string& found, const std::string& path) {
  return "oribi was built for cuDNN " + cudnn_version_text(built_with().cudnn_version) + ", and found " + found +
         " at " + path;
}

Examined refuse_absent_cudnn(const Inspection& inspection, Finding finding) {
  for (const int major : {cudnn_major() - 1, cudnn_major() - 2, cudnn_major() + 1}) {
    if (Finding other; try_loading(nvidia_file("cudnn", major), other)) {
      finding.cause = built_and_found("only cuDNN " + std::to_string(major), other.path);
      return refuse(inspection, finding, Severity::warning, matching_cudnn_fix());
    }
  }
  return refuse(inspection, finding, Severity::warning,
                "install " + cudnn_name() +
                    ", which is separate from CUDA (scripts/setup-cuda does), or add its folder to LD_LIBRARY_PATH");
}

struct CudnnPart {
  const char* name;
  const char* version_check = nullptr;  ///< Gives 0 if the part fits those that it uses.
  bool is_needed = true;
};

/// Each after those that it uses.
constexpr std::array cudnn_parts{CudnnPart{"cudnn_graph"},
                                 CudnnPart{"cudnn_ops", "cudnnOpsVersionCheck"},
                                 CudnnPart{"cudnn_cnn", "cudnnCnnVersionCheck"},
                                 CudnnPart{"cudnn_heuristic"},
                                 CudnnPart{"cudnn_engines_precompiled"},
                                 CudnnPart{"cudnn_engines_runtime_compiled"},
                                 CudnnPart{"cudnn_adv", "cudnnAdvVersionCheck", false}};

void judge_part(const SharedLibrary& whole, const SharedLibrary& library, const CudnnPart& part, Finding& finding) {
  // A part without this function of its own gives that of the graph library, which it uses.
  const int version = number_from(library, "cudnnGetVersion");
  const int wanted = number_from(whole, "cudnnGetVersion");
  const bool is_beside = real_folder(library) == real_folder(whole);
  int (*check_version)() = nullptr;
  if (version != 0 && version != wanted) {
    finding.version = cudnn_version_text(version);
    finding.severity = Severity::error;
  } else if (part.version_check != nullptr && library.try_bind(part.version_check, check_version) &&
             check_version() != 0) {
    finding.severity = Severity::error;
  } else if (is_beside) {
    finding.version = cudnn_version_text(wanted);
    return;
  } else {
    finding.severity = Severity::warning;
    finding.cause = nvidia_file(part.name, cudnn_major()) + " is missing beside " + whole.path() +
                    ", so it was taken from another folder";
    finding.fix = "install all of cuDNN in one folder";
    return;
  }
  finding.cause = "cuDNN is mixed: " + whole.path() + " is version " + cudnn_version_text(wanted) + ", and " +
                  library.path() + " is " + (finding.version.empty() ? "another" : finding.version);
  finding.fix = matching_cudnn_fix();
}

/// False if cuDNN cannot be used with the part as it is.
bool examine_part(const Inspection& inspection, const SharedLibrary& whole, const CudnnPart& part) {
  inspection.begin(part.name);
  Finding finding{.subject = part.name};
  if (const Examined library = try_loading(nvidia_file(part.name, cudnn_major()), finding, whole.path())) {
    judge_part(whole, *library, part, finding);
  } else {
    finding.severity = Severity::error;
    finding.fix = "install all of cuDNN in one folder, as scripts/setup-cuda does";
  }
  if (finding.is_error() && !part.is_needed) finding.severity = Severity::warning;
  inspection.add(finding);
  return !finding.is_error();
}

Examined examine_cudnn(const Inspection& inspection) {
  inspection.begin("cuDNN");
  Finding whole{.subject = "cuDNN"};
  if (built_with().cudnn_version == 0) {
    whole.cause = "oribi was built without the headers of cuDNN 9 or of cudnn-frontend";
    return refuse(inspection, whole, Severity::warning, "run scripts/setup-cuda, and build in a new folder");
  }
  Examined library = try_loading(nvidia_file("cudnn", cudnn_major()), whole);
  if (!library) return refuse_absent_cudnn(inspection, whole);

  // This library is a shim, and any call to it ends the process if it cannot find the first part.
  if (Finding first; !try_loading(nvidia_file(cudnn_parts[0].name, cudnn_major()), first, whole.path)) {
    inspection.add(whole);
    examine_part(inspection, *library, cudnn_parts[0]);
    return std::nullopt;
  }
  const int version = number_from(*library, "cudnnGetVersion");
  const int for_cuda = number_from(*library, "cudnnGetCudartVersion") / 1000;
  whole.version = cudnn_version_text(version);
  if (version / 10000 != cudnn_major() || (for_cuda != 0 && for_cuda != cuda_major())) {
    whole.cause =
        built_and_found(whole.version + (for_cuda == 0 ? "" : " for CUDA " + std::to_string(for_cuda)), whole.path);
    return refuse(inspection, whole, Severity::error, matching_cudnn_fix());
  }
  if (version / 100 < built_with().cudnn_version / 100) {
    whole.severity = Severity::warning;
    whole.cause = built_and_found("the older " + whole.version, whole.path);
    whole.fix = matching_cudnn_fix();
  }
  inspection.add(whole);

  // The other parts would only repeat a fault of the first, which they all use.
  if (!examine_part(inspection, *library, cudnn_parts[0])) return std::nullopt;
  bool is_usable = true;
  for (std::size_t i = 1; i < cudnn_parts.size(); ++i) {
    is_usable = examine_part(inspection, *library, cudnn_parts[i]) && is_usable;
  }
  return is_usable ? library : std::nullopt;
}

SharedLibrary examined_library(Examined (*examine)(const Inspection&)) {
  Finding worst;
  const auto keep_worst = [](void* kept, const backend::FindingEntry* entry) {
    Finding& finding = *static_cast<Finding*>(kept);
    if (entry->severity > finding.severity)
      finding = {.severity = entry->severity, .cause = entry->cause, .fix = entry->fix};
  };
  const Examined library = examine(Inspection({&worst, [](void*, const char*) {}, keep_worst}));
  if (!library) throw std::runtime_error(worst.explanation());
  return *library;
}

std::string rebuilding_fix(int capability) {
  return "configure and build oribi again on this machine, or with -DORIBI_CUDA_ARCHITECTURES=" +
         std::to_string(capability);
}

}  // namespace

void inspect_libraries(const Inspection& inspection) {
  inspection.add({.subject = "CUDA runtime",
                  .version = cuda_version_text(built_with().cuda_version),
                  .cause = "linked into the module, which has code for " + built_with().architectures});
  examine_cublas(inspection);
  examine_nvrtc(inspection);
  examine_cudnn(inspection);
}

SharedLibrary load_cublas() { return examined_library(examine_cublas); }
SharedLibrary load_cudnn() { return examined_library(examine_cudnn); }
SharedLibrary load_nvrtc() { return examined_library(examine_nvrtc); }

std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string missing_code_diagnosis(int capability) {
  return "this build has code for " + built_with().architectures + ", and none that runs on this GPU, which needs " +
         std::to_string(capability) + "; " + rebuilding_fix(capability);
}

std::string unusable_ptx_diagnosis(int capability, const std::string& reason) {
  const std::string toolkit = "CUDA " + cuda_version_text(built_with().cuda_version);
  return "this build has only PTX for this GPU, which the driver does not compile (" + reason +
         "); install a driver for " + toolkit + " or later, or " + rebuilding_fix(capability);
}

std::string older_code_diagnosis(int capability, int compiled_for) {
  return "this GPU runs code that was built for " + std::to_string(compiled_for) + ", which is slower than its own; " +
         rebuilding_fix(capability);
}

}  // namespace oribi::cuda
