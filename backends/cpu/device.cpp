#include "oribi/backend/device.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>

#include "blas.hpp"
#include "lowering.hpp"
#include "oribi/backend/custom_kernel.hpp"
#include "oribi/backend/lasting.hpp"
#include "oribi/cpu/table.hpp"
#include "processor.hpp"
#include "simd/kernels.hpp"
#include "stage.hpp"

namespace oribi::cpu {
namespace {

struct OpEntry {
  Op op;
  Lowering* lower;
  Lowering* lower_float64 = nullptr;  ///< Where float64 has a kernel of its own.
};

constexpr auto op_entries = std::to_array<OpEntry>({
    {Op::cast, lower_cast},
    {Op::affine, lower_affine},
    {Op::unary, lower_unary},
    {Op::binary, lower_binary},
    {Op::binary_scalar, lower_binary_scalar},
    {Op::where, lower_where},
    {Op::uniform, lower_uniform},
    {Op::strided_read, lower_strided_read},
    {Op::strided_write, lower_strided_write},
    {Op::concatenate, lower_concatenate},
    {Op::take, lower_take},
    {Op::take_grad, lower_take_grad},
    {Op::take_batch, lower_take_batch},
    {Op::reduce, lower_reduce},
    {Op::matmul, lower_matmul, reference::lower_matmul},
    {Op::conv2d, lower_conv, reference::lower_conv},
    {Op::conv2d_grad_input, lower_conv, reference::lower_conv_grad_input},
    {Op::conv2d_grad_filter, lower_conv_grad_filter, reference::lower_conv_grad_filter},
    {Op::grouped_conv2d, lower_conv, reference::lower_conv},
    {Op::grouped_conv2d_grad_input, lower_conv, reference::lower_conv_grad_input},
    {Op::grouped_conv2d_grad_filter, lower_conv_grad_filter, reference::lower_conv_grad_filter},
    {Op::max_pool, lower_max_pool, reference::lower_max_pool},
    {Op::max_pool_grad, lower_max_pool_grad, reference::lower_max_pool_grad},
    {Op::average_pool, lower_average_pool, reference::lower_average_pool},
    {Op::average_pool_grad, lower_average_pool_grad, reference::lower_average_pool_grad},
    {Op::moments, lower_moments},
    {Op::batch_norm, lower_batch_norm},
    {Op::batch_norm_grad_scale, lower_batch_norm_grad_scale},
    {Op::batch_norm_grad_input, lower_batch_norm_grad_input},
    {Op::softmax, lower_softmax},
    {Op::log_softmax, lower_softmax},
    {Op::softmax_cross_entropy, lower_cross_entropy},
    {Op::softmax_cross_entropy_grad, lower_cross_entropy_grad},
    {Op::advance, lower_advance},
    {Op::next_key, lower_next_key},
    {Op::accumulate, lower_accumulate},
    {Op::moving_average, lower_moving_average},
    {Op::optimizer_update, lower_optimizer_update},
    {Op::begin_all_reduce, lower_begin_all_reduce},
    {Op::end_all_reduce, lower_end_all_reduce},
});

void lower_node(ProgramBuilder& builder, const Node& node) {
  if (lower_stages(builder, node)) return;
  for (const OpEntry& entry : op_entries) {
    if (entry.op != node.op) continue;
    const bool is_reference = entry.lower_float64 != nullptr && node.outputs[0].type == Type::float64;
    (is_reference ? entry.lower_float64 : entry.lower)(builder, node);
    return;
  }
  if (is_op(&node, Op::custom_kernel)) fail_without_source(node, "the CPU");
  throw std::invalid_argument(std::string("the CPU backend has no kernel for the op '") + name_of(node.op) + "'");
}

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

  std::unique_ptr<Program> compile(const backend::Graph& graph, const Options& options) override {
    ProgramBuilder builder(graph, options);
    builder.lower_all([&](const Node& node) { lower_node(builder, node); });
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
