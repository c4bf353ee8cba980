#include "compiler.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <thread>

namespace oribi::opencl {
namespace {

/// A CPU's driver has few programs to compile, and PoCL would compile each a second time to give its binary.
std::filesystem::path binaries_folder(const Hardware& hardware, const std::string& cache_directory) {
  if (cache_directory.empty() || !hardware.specializes) return {};
  return std::filesystem::path(std::u8string(cache_directory.begin(), cache_directory.end())) / "kernels";
}

/// Empty if the driver keeps it to itself.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  if (api().GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr) != CL_SUCCESS) return "";
  std::string binary(size, '\0');
  char* start = binary.data();
  const cl_int status =
      api().GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(start), static_cast<void*>(&start), nullptr);
  return status == CL_SUCCESS ? binary : "";
}

}  // namespace

CompiledKernel::CompiledKernel(Owned<cl_program> built, std::string function)
    : program(std::move(built)), name(std::move(function)), shared(copy()) {}

Owned<cl_kernel> CompiledKernel::copy() const {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(api().CreateKernel(program.get(), name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME)
    throw std::runtime_error("the OpenCL source has no kernel called '" + name + "'");
  check(status, "to create a kernel");
  return kernel;
}

Compiler::Compiler(const Hardware& hardware, cl_context context, const std::string& cache_directory)
    : hardware_(&hardware),
      context_(context),
      options_(hardware.rounds_correctly ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                                         : "-cl-std=CL1.2 -w"),
      binaries_(binaries_folder(hardware, cache_directory)) {}

std::shared_ptr<CompiledKernel> Compiler::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = kernels_.find(key);
  return found == kernels_.end() ? nullptr : found->second;
}

std::shared_ptr<CompiledKernel> Compiler::keep(const std::string& key, Owned<cl_program> program,
                                               const std::string& name) {
  constexpr std::size_t most_kernels = 1024;
  const auto kernel = std::make_shared<CompiledKernel>(std::move(program), name);
  const std::scoped_lock lock(mutex_);
  if (kernels_.size() >= most_kernels) kernels_.clear();
  return kernels_.try_emplace(key, kernel).first->second;
}

Owned<cl_program> Compiler::from_source(const std::string& source, const std::string& options,
                                        const std::string& what) const {
  const char* text = source.c_str();
  Owned<cl_program> program(create("to take a source", api().CreateProgramWithSource, context_, 1, &text, nullptr));
  const cl_int status = api().BuildProgram(program.get(), 1, &hardware_->id, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  throw std::runtime_error(what + " does not compile: " + status_text(status) + "\n" +
                           text_info(api().GetProgramBuildInfo, program.get(), hardware_->id, CL_PROGRAM_BUILD_LOG));
}

Owned<cl_program> Compiler::from_cache_or_source(const std::string& source) const {
  const std::string key = hardware_->platform_name + '\n' + hardware_->facts.hardware + '\n' + hardware_->driver +
                          '\n' + options_ + '\n' + source;
  if (const std::optional<std::string> binary = binaries_.find(key)) {
    const std::size_t size = binary->size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
    Owned<cl_program> program(
        api().CreateProgramWithBinary(context_, 1, &hardware_->id, &size, &bytes, nullptr, nullptr));
    if (program &&
        api().BuildProgram(program.get(), 1, &hardware_->id, options_.c_str(), nullptr, nullptr) == CL_SUCCESS) {
      return program;
    }
  }
  Owned<cl_program> program = from_source(source, options_, "one of oribi's own kernels");
  if (!hardware_->specializes) return program;
  if (const std::string binary = binary_of(program.get()); !binary.empty()) binaries_.store(key, binary);
  return program;
}

std::vector<std::shared_ptr<CompiledKernel>> Compiler::own_kernels(const std::vector<std::string>& sources) {
  std::vector<std::shared_ptr<CompiledKernel>> kernels(sources.size());
  const auto first_like = [&](std::size_t i) -> std::size_t {
    return std::ranges::find(sources, sources[i]) - sources.begin();
  };
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    kernels[i] = find(sources[i]);
    if (!kernels[i] && first_like(i) == i) missing.push_back(i);
  }
  if (missing.empty()) return kernels;

  std::vector<std::exception_ptr> errors(missing.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t turn = next++; turn < missing.size(); turn = next++) {
      const std::string& source = sources[missing[turn]];
      try {
        kernels[missing[turn]] = keep(source, from_cache_or_source(source), "launch");
      } catch (...) {
        errors[turn] = std::current_exception();
      }
    }
  };
  {
    const std::size_t threads = hardware_->facts.is_gpu ? std::min(std::thread::hardware_concurrency(), 8U) : 1;
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min(threads, missing.size()); ++i) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!kernels[i]) kernels[i] = kernels[first_like(i)];
  }
  return kernels;
}

std::shared_ptr<CompiledKernel> Compiler::users_kernel(const std::string& source, const std::string& name) {
  const std::string key = name + '\n' + source;
  if (std::shared_ptr<CompiledKernel> kernel = find(key)) return kernel;
  return keep(key, from_source(source, "-cl-kernel-arg-info", "kernel '" + name + "'"), name);
}

}  // namespace oribi::opencl
