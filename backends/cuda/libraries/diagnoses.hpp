// Whether NVIDIA's libraries load and fit this build and each other. The doctor and the module's own errors both come
// from here. It uses no header of CUDA's, so that tests can run it on stand-in libraries.
#pragma once

#include <string>

#include "oribi/backend/setup.hpp"
#include "oribi/backend/shared_library.hpp"

namespace oribi::cuda {

/// Reports on the runtime, cuBLAS, NVRTC and cuDNN, with their parts.
void inspect_libraries(const backend::Inspection& inspection);

// Each loads the library with its parts, or throws std::runtime_error with the cause and the fix.
backend::SharedLibrary load_cublas();
backend::SharedLibrary load_cudnn();
backend::SharedLibrary load_nvrtc();

/// Such as "13.0" for 13000.
std::string cuda_version_text(int version);

/// The cause and the fix when the build has no code for a card. `capability` is such as 86.
std::string missing_code_diagnosis(int capability);
/// Likewise when it has PTX, which the driver refuses.
std::string unusable_ptx_diagnosis(int capability, const std::string& reason);
/// Likewise when its code runs, but leaves out what makes the card fast.
std::string older_code_diagnosis(int capability, int compiled_for);

}  // namespace oribi::cuda
