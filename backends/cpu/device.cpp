#include "oribi/backend/device.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>

#include "blas.hpp"
#include "fused/evaluator.hpp"
#include "oribi/backend/lasting.hpp"
#include "oribi/cpu/table.hpp"
#include "processor.hpp"
#include "simd/kernels.hpp"
#include "stage.hpp"

namespace oribi::cpu {
namespace {

/// Reused memory is often still in another core's cache, and slow to claim. So a small program reuses none.
std::int32_t kernels_to_keep(const backend::Graph& graph, const Options& options) {
  constexpr Index small_program_bytes = Index{8} << 20;
  Index bytes = 0;
  for (const Buffer& buffer : graph.buffers) bytes += buffer.external ? 0 : buffer.bytes;
  const bool is_small = bytes <= small_program_bytes && options.spare_bytes < 0;
  return options.threads > 1 && is_small ? std::numeric_limits<std::int32_t>::max() : 0;
}

class CpuDevice final : public backend::Device {
 public:
  CpuDevice(int /*index*/, const Host& /*host*/) {}

  static int count() { return 1; }
  static DeviceFacts facts(int /*index*/) { return {"cpu", processor_name(), physical_memory(), simd::kernels().name}; }
  static void inspect(const Inspection& inspection) {
    inspection.begin("OpenBLAS");
    inspection.add(inspect_blas(simd::kernels().name));
  }

  std::string describe(const Options& options) override {
    const int threads = Threads(options.threads).count();
    return processor_name() + " (" + simd::kernels().name + "), " + std::to_string(threads) +
           (threads == 1 ? " thread, " : " threads, ") + blas_description() + ", " + eigen_version();
  }

  void* allocate(Index bytes, bool /*pinned*/) override {
    void* memory = ::operator new(static_cast<std::size_t>(bytes), boundary, std::nothrow);
    if (memory == nullptr) throw OutOfMemory("the system refused " + std::to_string(bytes) + " bytes");
    return memory;
  }
  void release(void* memory, bool /*pinned*/) override { ::operator delete(memory, boundary); }

  void upload(void* /*stream*/, Address to, const void* from, Index bytes) override {
    std::memmove(static_cast<char*>(to.memory) + to.offset, from, static_cast<std::size_t>(bytes));
  }
  void download(void* /*stream*/, void* to, Address from, Index bytes) override {
    std::memmove(to, static_cast<const char*>(from.memory) + from.offset, static_cast<std::size_t>(bytes));
  }

  bool claims(const Node& composite, Precision /*precision*/) const noexcept override {
    return claims_composite(composite);
  }

  std::unique_ptr<Program> compile(const backend::Graph& graph, const Options& options) override {
    ProgramBuilder builder(graph, options);
    lower_graph(builder, {.claim = [&](const Node& node) { return claim(builder, node); },
                          .lower = [&](const Expression& expression) { lower_expression(builder, expression); },
                          .recomputes = false});
    join_stages(builder);
    return builder.finish(kernels_to_keep(graph, options));
  }

  void run(const Program& program, const Launch& launch) override {
    const KernelFloatMode mode;
    program.run(launch);
  }

  void prepare(const Program& program, const Launch& launch) override {
    const KernelFloatMode mode;
    program.prepare(launch);
  }

 private:
  static constexpr auto boundary = static_cast<std::align_val_t>(alignment);
};

}  // namespace

const Table& table() {
  return lasting([] { return make_table<CpuDevice>(true); });
}

}  // namespace oribi::cpu
