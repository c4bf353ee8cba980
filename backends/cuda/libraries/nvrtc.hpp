// Compiles CUDA source. It needs neither a GPU nor a header of CUDA's.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oribi/backend/compile_cache.hpp"
#include "oribi/backend/shared_library.hpp"

namespace oribi::cuda {

struct CompiledKernel {
  std::string symbol;
  std::vector<std::string> parameters;  ///< As `match_parameters` takes them.
  std::string code;                     ///< A cubin, or PTX for a card that is newer than the compiler.
  bool was_cached = false;
};

class Nvrtc {
 public:
  explicit Nvrtc(const backend::SharedLibrary& library);

  /// `capability` is such as 86. Throws std::runtime_error with the compiler's messages. In the project's own source,
  /// all functions are the device's.
  CompiledKernel compile(const std::string& name, const std::string& source, int capability,
                         const backend::CompileCache& cache, bool is_users = true) const;

 private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

}  // namespace oribi::cuda
