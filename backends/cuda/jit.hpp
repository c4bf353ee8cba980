// Kernels that are compiled at run time: fused expressions, products with their prologues and epilogues, and users'
// own.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "oribi/backend/compile_cache.hpp"
#include "oribi/backend/printer.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

/// A kernel to compile, and then the result.
struct Function {
  std::string name;  ///< An expression that names it.
  std::string source;
  bool is_users = false;

  cudaKernel_t handle = nullptr;
  std::vector<std::string> parameters{};
};

/// Compiles and loads each source once for a device. Nothing is unloaded: most sizes are arguments, so sources are few.
class Jit {
 public:
  explicit Jit(CompileCache cache) : cache_(std::move(cache)) {}

  /// NVRTC takes a while to load, and so does the driver to open a device.
  static std::jthread load_compiler();
  /// Side by side. The functions' sources are then gone.
  void compile(std::span<const std::shared_ptr<Function>> functions);

 private:
  CompileCache cache_;
  std::mutex mutex_;
  std::map<std::string, Function> loaded_;  ///< By a name and a source.
};

/// A prologue or an epilogue, as a type that the name of a kernel may use.
struct PrintedType {
  std::string name;
  const Expression* expression;
  int width;
  BufferView returned{};
  bool spells_numbers = false;  ///< In its text, for a kernel that is compiled for its shapes anyway.
  std::map<std::int32_t, std::string> pointer_types{};  ///< By buffer: what stands for a plain pointer to it.
};

/// Source of a kernel's own: in front of its files, between those and its printed types, and after the types.
struct OwnSource {
  std::string before{}, among{}, after{};
};

/// A kernel whose parameters after the first each have the arguments of one printed source.
struct PrintedKernel {
  std::shared_ptr<Function> function;
  std::vector<Source> sources;  ///< Without their text.
  unsigned cluster = 1;         ///< The blocks of each.

  // All must fit in 4 KiB.
  static constexpr std::size_t most_sources = 12;
  static constexpr std::size_t most_words = 160;  ///< Of each of three sources. More must spell their numbers.
  static constexpr int lanes = 256;

  /// Its first parameter is a pointer to counters that it sets to 0, and their number. The source may use what is in
  /// the `files` of kernels/.
  static PrintedKernel of_expression(Source source, std::initializer_list<const char*> files = {});
  /// `name` is an instance of a kernel in `own` or in one of the `files` of kernels/. It may name the types.
  static PrintedKernel of_product(const std::vector<PrintedType>& types, std::initializer_list<const char*> files,
                                  std::string name, const OwnSource& own = {});

  void add_operands_to(Kernel& kernel) const;
  /// `arguments` is the first parameter.
  void launch(dim3 grid, dim3 block, std::size_t shared_bytes, const Launch& launch, const void* arguments) const;
};

/// Such as "name<1, 2>".
std::string instance_of(const std::string& name, std::initializer_list<std::int64_t> numbers);

}  // namespace oribi::cuda
