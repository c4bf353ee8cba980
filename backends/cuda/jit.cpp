#include "jit.hpp"

#include <algorithm>
#include <array>

#include "libraries/diagnoses.hpp"
#include "libraries/nvrtc.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {
namespace {

std::string text_of(std::initializer_list<const char*> files) {
  static const auto& texts = *new std::map<std::string_view, std::string_view>{
#include "run_time_sources.inc"
  };
  std::string text;
  for (const char* file : files) text += texts.at(file);
  return text;
}

/// Each field has 8 bytes, so that a launch need not know their types.
PrintedKernel printed_kernel(const Source& source, std::string name, const std::string& before,
                             const std::string& after) {
  std::string text =
      text_of({"run_time.cuh", "random_bits.hpp", "basics.cuh", "values.cuh"}) + before + text_of({"dialect.cuh"});
  text += "namespace oribi::cuda::printed {\nstruct Args {\n";
  for (std::size_t i = 0; i < source.pointers.size(); ++i)
    text += "  " + type_name(source.pointers[i].operand.type) + "* p" + std::to_string(i) + ";\n";
  for (std::size_t i = 0; i < source.numbers.size(); ++i)
    text += "  alignas(8) " + type_name(source.numbers[i].type) + " n" + std::to_string(i) + ";\n";
  std::string code = source.text;
  std::erase(code, '$');
  text += "};\n" + code + after + "}\nusing namespace oribi::cuda;\n";
  return {std::make_shared<Function>(Function{std::move(name), std::move(text)}), source.pointers, source.numbers};
}

const Nvrtc& nvrtc() {
  try {
    static const auto& compiler = *new Nvrtc(load_nvrtc());
    return compiler;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("kernels are compiled at run time by NVRTC, but ") + error.what());
  }
}

cudaKernel_t load_kernel(const CompiledKernel& compiled, const std::string& name) {
  const std::string doing = "to load kernel '" + name + "'";
  cudaLibrary_t library = nullptr;
  cudaKernel_t handle = nullptr;
  check(cudaLibraryLoadData(&library, compiled.code.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0), doing.c_str());
  check(cudaLibraryGetKernel(&handle, library, compiled.symbol.c_str()), doing.c_str());
  return handle;
}

}  // namespace

std::jthread Jit::load_compiler() {
  return std::jthread([] { guarded([] { nvrtc(); }); });  // The first compile reports a failure.
}

void Jit::compile(std::span<const std::shared_ptr<Function>> functions) {
  const std::scoped_lock lock(mutex_);
  std::vector<Function*> entries;
  std::vector<Function*> missing;
  for (const std::shared_ptr<Function>& function : functions) {
    Function& entry =
        *entries.emplace_back(&loaded_.try_emplace(function->name + '\n' + function->source, *function).first->second);
    if (entry.handle == nullptr && std::ranges::count(missing, &entry) == 0) missing.push_back(&entry);
  }
  std::vector<CompiledKernel> compiled(missing.size());
  compile_in_parallel(missing.size(), 16, [&, card = hardware().card](std::size_t i) {
    compiled[i] = nvrtc().compile(missing[i]->name, missing[i]->source, card, cache_, missing[i]->is_users);
  });
  for (std::size_t i = 0; i < missing.size(); ++i)
    *missing[i] = {
        missing[i]->name, {}, missing[i]->is_users, load_kernel(compiled[i], missing[i]->name), compiled[i].parameters};
  for (std::size_t i = 0; i < functions.size(); ++i) *functions[i] = *entries[i];
}

PrintedKernel PrintedKernel::of_expression(const Source& source) {
  return printed_kernel(source, "printed::fused", "", R"(
struct Counters {
  int* first;
  i64 count;
};
__global__ void __launch_bounds__(LANES) fused(const Counters cleared, const __grid_constant__ Args a) {
  extern __shared__ Quad shared[];
  if (blockIdx.x == 0 && cleared.count > 0) {
    await_earlier_kernels();
    _Pragma("unroll 1") for (int i = LANE; i < cleared.count; i += LANES) cleared.first[i] = 0;
  }
  run(a, blockIdx.x, shared);
}
)");
}

PrintedKernel PrintedKernel::with_epilogue(const Source& epilogue, int width, std::initializer_list<const char*> files,
                                           std::string name) {
  const std::string products = text_of({"constants.hpp", "async_copy.cuh", "warp_product.cuh", "tile_results.cuh"});
  return printed_kernel(epilogue, std::move(name), products + text_of(files),
                        "constexpr int pack_width = " + std::to_string(width) + R"(;
struct Epilogue : Args {
  static constexpr int width = pack_width;
  using Fetched = printed::Fetched;
  INLINE Fetched fetch(int index) const { return printed::fetch(*this, index); }
  INLINE void finish(int index, Pack<float, width>& results, const Fetched& fetched) const {
    printed::finish(*this, index, results.values, fetched);
  }
};
}
namespace oribi::cuda {
using printed::Epilogue;
)");
}

void PrintedKernel::add_operands_to(Kernel& kernel) const {
  for (const auto& [operand, is_written] : pointers) (is_written ? kernel.writes : kernel.reads).push_back(operand);
}

void PrintedKernel::launch(dim3 grid, dim3 block, std::size_t shared_bytes, const Launch& launch,
                           const void* arguments) const {
  std::array<std::int64_t, most_words> words{};
  auto* next = words.data();
  for (const Source::Pointer& pointer : pointers)
    *next++ = reinterpret_cast<std::intptr_t>(launch.data<void>(pointer.operand));
  for (const Source::Number& number : numbers) *next++ = number.bits;
  const std::array<const void*, 2> all{arguments, words.data()};
  launch_function(function->handle, grid, block, shared_bytes, stream_of(launch), all.data());
}

}  // namespace oribi::cuda
