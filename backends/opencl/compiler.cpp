#include "compiler.hpp"

#include <stdexcept>

namespace oribi::opencl {
namespace {

/// A CPU's driver has few programs to compile, and PoCL would compile each a second time to give its binary.
CompileCache cache_for(const Hardware& hardware, const std::string& cache_directory) {
  return CompileCache::of_user(hardware.specializes ? cache_directory : "");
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
      binaries_(cache_for(hardware, cache_directory)) {}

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
  std::unordered_map<std::string_view, std::shared_ptr<CompiledKernel>> found;
  std::vector<const std::string*> missing;
  for (const std::string& source : sources) {
    if (const auto [entry, is_new] = found.try_emplace(source, find(source)); is_new && !entry->second)
      missing.push_back(&source);
  }
  compile_in_parallel(missing.size(), hardware_->facts.is_gpu ? 8 : 1, [&](std::size_t i) {
    found.at(*missing[i]) = keep(*missing[i], from_cache_or_source(*missing[i]), "launch");
  });
  std::vector<std::shared_ptr<CompiledKernel>> kernels;
  kernels.reserve(sources.size());
  for (const std::string& source : sources) kernels.push_back(found.at(source));
  return kernels;
}

std::shared_ptr<CompiledKernel> Compiler::users_kernel(const std::string& source, const std::string& name) {
  const std::string key = name + '\n' + source;
  if (std::shared_ptr<CompiledKernel> kernel = find(key)) return kernel;
  return keep(key, from_source(source, "-cl-kernel-arg-info", "kernel '" + name + "'"), name);
}

}  // namespace oribi::opencl
