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

std::string prelude() {
  return text_of({"run_time.cuh", "random_bits.hpp", "divisor.hpp", "basics.cuh", "values.cuh"});
}

/// Takes the source's text. Each field has 8 bytes, so that a launch need not know their types.
std::string in_namespace(const std::string& name, Source& source, const std::string& after,
                         const std::map<std::int32_t, std::string>& pointer_types = {}) {
  std::string text = "namespace oribi::cuda::printed::" + name + " {\nstruct Args {\n";
  for (std::size_t i = 0; i < source.pointers.size(); ++i) {
    const BufferView& operand = source.pointers[i].operand;
    const auto given = pointer_types.find(operand.buffer);
    text += "  " + (given == pointer_types.end() ? type_name(operand.type) + '*' : given->second) + " p" +
            std::to_string(i) + ";\n";
  }
  for (std::size_t i = 0; i < source.numbers.size(); ++i)
    text += "  alignas(8) " + type_name(source.numbers[i].type) + " n" + std::to_string(i) + ";\n";
  text += "};\n";
  const auto is_narrow = [](const Source::Pointer& pointer) { return pointer.operand.type == Type::bfloat16; };
  if (std::ranges::any_of(source.pointers, is_narrow)) text += "using rough::erf, rough::exp, rough::tanh;\n";
  std::erase(source.text, '$');
  return text + std::exchange(source.text, {}) + after + "}\n";
}

PrintedKernel printed_kernel(std::string name, const std::string& text, std::vector<Source> sources) {
  return {std::make_shared<Function>(Function{std::move(name), text + "using namespace oribi::cuda;\n"}),
          std::move(sources)};
}

constexpr const char* printed_type = R"(
struct Type : Args {
  static constexpr int width = pack_width, totals = total_count;
  using Channel = own::Channel;
  using Fetched = own::Fetched;
  INLINE Channel channel(int row) const { return own::channel(*this, row); }
  INLINE Fetched fetch(int index, int row = 0) const { return own::fetch(*this, channel(row), index); }
  template <class Results>
  INLINE void finish(int index, Results& results, const Fetched& fetched, const Channel& of = {},
                     float* sums = nullptr) const {
    own::finish(*this, of, index, results.values, fetched, sums);
  }
};
)";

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

PrintedKernel PrintedKernel::of_expression(Source source, std::initializer_list<const char*> files) {
  const std::string text = prelude() + text_of(files) + text_of({"dialect.cuh"}) + in_namespace("alone", source, R"(
struct Counters {
  int* first;
  i64 count;
};
#ifndef LAUNCH_BOUNDS
#define LAUNCH_BOUNDS LANES
#endif
__global__ void __launch_bounds__(LAUNCH_BOUNDS) fused(const Counters cleared, const __grid_constant__ Args a) {
  extern __shared__ Quad shared[];
  if (blockIdx.x == 0 && cleared.count > 0) {
    await_earlier_kernels();
    _Pragma("unroll 1") for (int i = LANE; i < cleared.count; i += LANES) cleared.first[i] = 0;
  }
  run(a, blockIdx.x, shared);
}
)");
  return printed_kernel("printed::alone::fused", text, {std::move(source)});
}

PrintedKernel PrintedKernel::of_product(const std::vector<PrintedType>& types, std::initializer_list<const char*> files,
                                        std::string name, const OwnSource& own) {
  std::string text = own.before + prelude() +
                     text_of({"constants.hpp", "async_copy.cuh", "warp_product.cuh", "tile_results.cuh"}) +
                     text_of({"dialect.cuh"}) + text_of(files) + own.among;
  std::vector<Source> sources;
  for (const auto& [type, expression, width, returned, spells_numbers, pointer_types] : types) {
    Source& source = sources.emplace_back(
        print_epilogue(*expression, {.most_words = spells_numbers ? 0 : most_words}, width, returned));
    const std::string space = "of_" + type;
    text += in_namespace(space, source,
                         "namespace own = " + space + ";\nconstexpr int pack_width = " + std::to_string(width) +
                             ", total_count = " + std::to_string(totals_in(*expression)) + ";" + printed_type,
                         pointer_types);
    text.append("using ").append(type).append(" = oribi::cuda::printed::").append(space).append("::Type;\n");
  }
  return printed_kernel(std::move(name), text + own.after, std::move(sources));
}

void PrintedKernel::add_operands_to(Kernel& kernel) const {
  for (const Source& source : sources) {
    for (const auto& [operand, is_written] : source.pointers)
      (is_written ? kernel.writes : kernel.reads).push_back(operand);
  }
}

void PrintedKernel::launch(dim3 grid, dim3 block, std::size_t shared_bytes, const Launch& launch,
                           const void* arguments) const {
  std::array<std::int64_t, 3 * most_words> words{};
  std::array<const void*, most_sources + 1> all{arguments};
  auto* next = words.data();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    all.at(i + 1) = next;
    for (const Source::Pointer& pointer : sources[i].pointers)
      *next++ = reinterpret_cast<std::intptr_t>(launch.data<void>(pointer.operand));
    for (const Source::Number& number : sources[i].numbers) *next++ = number.bits;
  }
  launch_function(function->handle, grid, block, shared_bytes, stream_of(launch), all.data(), cluster);
}

std::string instance_of(const std::string& name, std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return name + '<' + text + '>';
}

}  // namespace oribi::cuda
