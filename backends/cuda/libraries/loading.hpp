#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "oribi/backend/shared_library.hpp"

namespace oribi::cuda {

/// By the system's search, else from the toolkit that this module was built with.
inline backend::SharedLibrary load_nvidia_library(const std::string& file) {
  return backend::SharedLibrary({file, ORIBI_CUDA_LIBRARY_DIR "/" + file});
}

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
