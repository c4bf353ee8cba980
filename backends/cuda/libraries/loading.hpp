#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "oribi/backend/shared_library.hpp"

namespace oribi::cuda {

/// What the module was built with.
struct Toolkit {
  int cuda_version = 0;   ///< Such as 13000.
  int cudnn_version = 0;  ///< Such as 91400; 0 without its headers.
  std::string library_folder{};
  std::string architectures{};
};
const Toolkit& built_with();

/// Such as "libcublas.so.13", or on Windows "cublas64_13.dll".
std::string nvidia_file(const std::string& name, int major);

/// Takes the copy that the process already has; else from LD_LIBRARY_PATH; else from the folder of scripts/setup-cuda,
/// or for a part, from `beside` the library at that path; else by the system's search; else from the build's toolkit.
backend::SharedLibrary load_nvidia_library(const std::string& file, const std::string& beside = "");

/// The folder in which the library was found, by its one true name.
std::string real_folder(const backend::SharedLibrary& library);

/// A library's functions, loaded on first use, or the reason why they could not be.
template <class Api>
class Loaded {
 public:
  static const Loaded& instance() {
    static const auto& loaded = *new Loaded;
    return loaded;
  }

  const Api* get() const { return api_ ? &*api_ : nullptr; }
  const std::string& problem() const { return problem_; }

 private:
  Loaded() {
    try {
      api_.emplace();
    } catch (const std::runtime_error& error) {
      problem_ = error.what();
    }
  }

  std::optional<Api> api_;
  std::string problem_;
};

}  // namespace oribi::cuda
