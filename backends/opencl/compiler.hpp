// From OpenCL source to kernels, each compiled once.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "hardware.hpp"
#include "oribi/backend/compile_cache.hpp"

namespace oribi::opencl {

/// A kernel holds its arguments, so whoever sets those of the shared one locks it until the launch is queued.
struct CompiledKernel {
  Owned<cl_program> program;
  std::string name;
  Owned<cl_kernel> shared;
  std::mutex mutex;

  CompiledKernel(Owned<cl_program> built, std::string function);
  Owned<cl_kernel> copy() const;
};

class Compiler {
 public:
  Compiler(const Hardware& hardware, cl_context context, const std::string& cache_directory);

  /// The kernel called `launch` in each of the backend's own sources. New ones are compiled side by side.
  std::vector<std::shared_ptr<CompiledKernel>> own_kernels(const std::vector<std::string>& sources);
  /// It can tell the types of its parameters. Throws with the compiler's messages.
  std::shared_ptr<CompiledKernel> users_kernel(const std::string& source, const std::string& name);

 private:
  std::shared_ptr<CompiledKernel> find(const std::string& key);
  std::shared_ptr<CompiledKernel> keep(const std::string& key, Owned<cl_program> program, const std::string& name);
  Owned<cl_program> from_source(const std::string& source, const std::string& options, const std::string& what) const;
  Owned<cl_program> from_cache_or_source(const std::string& source) const;

  const Hardware* hardware_;
  cl_context context_;
  std::string options_;
  CompileCache binaries_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<CompiledKernel>> kernels_;
};

}  // namespace oribi::opencl
