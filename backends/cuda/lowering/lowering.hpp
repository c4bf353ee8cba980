// From a graph's nodes to kernels.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "jit.hpp"
#include "kernels/product.hpp"
#include "libraries/cublas.hpp"
#include "libraries/cudnn.hpp"
#include "lowering/chain.hpp"
#include "oribi/backend/patterns.hpp"
#include "oribi/backend/sequence_kernels.hpp"

namespace oribi::cuda {

/// What a device keeps from one compile to the next.
struct Providers {
  Providers(std::string card_name, const CompileCache& disk) : card(std::move(card_name)), cache(disk), jit(disk) {}

  std::string card;
  CublasProvider cublas;
  CudnnProvider cudnn;
  CompileCache cache;
  Jit jit;
  std::mutex mutex;
  std::map<std::string, int> choices;  ///< The outcomes of timing, which the cache has too.
};

class Lowering {
 public:
  Lowering(ProgramBuilder& program, Providers& kept) : builder(program), providers(kept) {}

  void emit(Kernel kernel);
  void emit(const Expression& expression);
  void emit_sequence_op(const Node& node, const std::optional<RecurrentProduct>& product = {});
  /// Room for so many parts of each of the epilogue's totals; nothing if it has none.
  BufferView totals_for(const Expression& epilogue, std::int64_t parts);
  /// A product's kernel, named with what is fused, and then the one that finishes its totals. Those are what it writes
  /// first.
  void emit(Kernel kernel, const PrintedKernel& printed, const Fusion& fusion);
  /// Notes a kernel for `finish`, and gives it back.
  PrintedKernel to_compile(PrintedKernel kernel);
  std::unique_ptr<Program> finish(std::int32_t overlap = 0);

  /// `value` in float32 or bfloat16: itself, or a copy.
  BufferView with_type(const BufferView& value, Type type);
  /// A copy of the matrix of a filter's columns, transposed.
  BufferView transposed(const BufferView& filter, Type type);
  /// A kernel that lays out a filter. In prediction it runs once, and all plans with that layout share the result.
  void emit_packing(Kernel kernel, const std::string& layout);
  void emit_transpose(const BufferView& from, const BufferView& to, std::int64_t rows);

  ProgramBuilder& builder;
  Providers& providers;
  /// By buffer: the gradients that are never written, because the optimizer adds up their partial sums itself.
  std::map<std::int32_t, PartialSums> deferred;

  bool forms_chains = false;
  std::map<std::size_t, Stage> stages;  ///< By the number of a kernel that a chain can take in.

  /// A dense layer's gradients, if they wait for the optimizer so that one kernel can do both.
  struct WaitingProduct {
    const Node* node;
    Product product;
    BufferView bias_gradient;
  };
  /// By the buffer of the filter's gradient.
  std::map<std::int32_t, WaitingProduct> waiting;

  /// The latest kernel that finishes a split product, which a head may replace while it is the last of all.
  struct LastSum {
    PartialSums sums{};
    BufferView bias{};
    Expression epilogue{};
    std::size_t kernels = 0;
  } last_sum;

 private:
  Dialect dialect();
  Kernel kernel_of(const Expression& expression);
  Kernel kernel_of(const std::string& name, const PrintedKernel& printed, double flops = 0);
  BufferView copy_of(const BufferView& value, Type type, bool transposes);
  BufferView counters(std::int64_t count);
  void clear_counters(const BufferView& used);

  /// By buffer, and then by offset, size and kind. A copy serves until its source is written.
  std::map<std::int32_t, std::map<std::tuple<std::int64_t, std::int64_t, bool>, std::int32_t>> copies_;
  std::vector<BufferView> counters_;  ///< Those in use.
  std::vector<std::weak_ptr<Function>> uncompiled_;
};

std::unique_ptr<Program> compile(const Graph& graph, Options options, Providers& providers);

/// Throws if the options ask for cuDNN and it cannot be used.
void check_cudnn_is_there(const Options& options);

/// If the graph ends a classifier at this matmul.
std::optional<Claim> claim_head(Lowering& lowering, const Node& product);
Claim claim_convolution(Lowering& lowering, const Node& node);
Claim claim_matmul(Lowering& lowering, const Node& node);
/// With one of the plans that cuDNN gave for `evenly_padded(convolution_of(node))`.
Claim claim_for_cudnn(Lowering& lowering, const Node& node, const CudnnPlan& plan);
/// For the project's own kernel, with all that it can take in.
Claim claim_product(Lowering& lowering, const Node& node, const Convolution& conv, bool may_use_bands = true);

/// Whether it is a plain product of matrices of pixels, in bfloat16, with whole chunks of channels.
bool is_pointwise(const Convolution& conv, const Options& options);
Claim claim_pointwise(Lowering& lowering, const Node& node);
/// Whether it is a narrow convolution of many pixels, in bfloat16, on a card with wgmma.
bool suits_halo(const Convolution& conv, const Options& options);
Claim claim_halo(Lowering& lowering, const Node& node);
/// For a large convolution with few filters, or its filter gradient.
std::optional<Claim> claim_few_filters(Lowering& lowering, const Node& node);
/// For a grouped convolution or a gradient of one, if it is large and has a filter for each channel.
std::optional<Claim> claim_depthwise(Lowering& lowering, const Node& node);

/// Whether the node is a recurrence whose weights stay on the chip, for tensor cores.
bool has_recurrent_product(const Node& node, Precision precision, const Hardware& card);
void lower_recurrence(Lowering& lowering, const Node& node);
void lower_attention(Lowering& lowering, const Node& node);
void lower_update(Lowering& lowering, const Node& node);
void lower_all_reduce(Lowering& lowering, const Node& node);
void lower_custom_kernel(Lowering& lowering, const Node& node);

/// Emits the kernel of a product whose tiling is settled. A filter gradient has no epilogue.
void emit_product(Lowering& lowering, const std::string& name, Product product, const Fusion& fusion = {});
/// A forward pass or an input gradient, and the kernel that adds up its splits if it has several.
void emit_activations(Lowering& lowering, const Node& node, Product product, Fusion fusion);
PartialSums partial_sums_of(ProgramBuilder& builder, const Product& product);
/// Leaves the sum to the optimizer if nothing else wants the gradient.
void deliver_gradient(Lowering& lowering, const BufferView& gradient, const PartialSums& sums);
/// Likewise, where each part has the bias gradient after the filter's, if that is present.
void deliver_gradients(Lowering& lowering, const BufferView& gradient, const BufferView& bias_gradient,
                       PartialSums sums);
/// Emits a filter gradient, with the bias gradient if that is present, and hands both to whoever wants them.
void emit_weight_gradients(Lowering& lowering, const Node& node, Product product, const BufferView& bias_gradient);

}  // namespace oribi::cuda
