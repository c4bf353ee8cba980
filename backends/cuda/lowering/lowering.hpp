// From a graph's nodes to kernels.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "choice_cache.hpp"
#include "kernels/batch_norm.hpp"
#include "kernels/optimizer.hpp"
#include "kernels/product.hpp"
#include "libraries/cublas.hpp"
#include "libraries/cudnn.hpp"
#include "lowering/custom_kernels.hpp"

namespace oribi::cuda {

/// What a device keeps from one compile to the next.
struct Providers {
  Providers(std::string card_name, std::filesystem::path cache_file)
      : card(std::move(card_name)), custom_kernels(cache_file.parent_path()), choices(std::move(cache_file)) {}

  std::string card;
  CublasProvider cublas;
  CudnnProvider cudnn;
  CustomKernels custom_kernels;
  ChoiceCache choices;
};

struct Lowering {
  ProgramBuilder& builder;
  Providers& providers;

  /// By buffer: the gradients that are never written, because the optimizer adds up their parts itself.
  std::map<std::int32_t, Parts> deferred{};

  /// A dense layer's gradients, if they wait for the optimizer so that one kernel can do both.
  struct WaitingProduct {
    const Node* node;
    Product product;
    Operand bias_gradient;
  };
  /// By the buffer of the filter's gradient.
  std::map<std::int32_t, WaitingProduct> waiting{};

  /// By buffer: the gradients that are never written, because a batch normalization works them out as it reads.
  std::map<std::int32_t, NormalizationGradient> unmade_gradients{};
  /// By buffer, offset and size: the buffer of a copy in the other of float32 and bfloat16.
  std::map<std::tuple<std::int32_t, std::int64_t, std::int64_t>, std::int32_t> converted{};
};

std::unique_ptr<Program> compile(const Graph& graph, Options options, Providers& providers);

/// Throws if the options ask for cuDNN and it cannot be used.
void check_cudnn_is_there(const Options& options);

OpArguments arguments_of(const Node& node);
bool same_values(const Operand& a, const Operand& b);
/// The node that makes exactly this temporary, or null.
const Node* writer_of(const ProgramBuilder& builder, const Operand& value);

/// Extends a chain of stages by the gradient of a 2x2 max pool, if one follows.
FusedTail tail_after(ProgramBuilder& builder, const Fusion& fusion);

/// Emits a kernel that only sums parts and applies a tail.
void emit_finish(ProgramBuilder& builder, const Node& place, const std::string& name, const Parts& parts,
                 const Tail& tail);

/// New memory of this type and shape.
Operand scratch_like(ProgramBuilder& builder, Operand model);
/// Where a fold over the middle one of three axes keeps its parts; absent if it needs none.
Operand fold_scratch(ProgramBuilder& builder, std::int64_t outer, std::int64_t length, std::int64_t inner);
/// `value` in float32 or bfloat16: itself, or a copy that is made by `place` at the latest.
Operand with_type(Lowering& lowering, const Node& place, const Operand& value, Type type);

inline bool is_indexable(const Operand& operand) { return operand.size() <= INT32_MAX; }
/// Throws unless each operand has fewer than 2^31 values, which is what the image kernels can index.
void check_indexable(const Node& node);

/// Each emits one kernel and returns true if the graph ends a classifier here: at this matmul, or at the one that
/// follows features which are still to be summed from their parts.
bool lower_head(ProgramBuilder& builder, const Node& product);
bool lower_head_from_parts(ProgramBuilder& builder, const Parts& parts, const FusedTail& features);

/// Returns false for any other node.
bool lower_float64_convolution(ProgramBuilder& builder, const Node& node);

void lower_moments(Lowering& lowering, const Node& node);
void lower_batch_norm(Lowering& lowering, const Node& node);
void lower_batch_norm_grad_scale(Lowering& lowering, const Node& node);
void lower_batch_norm_grad_input(Lowering& lowering, const Node& node);
/// Returns true if this is the gradient of a ReLU or a pool that those last two will take in.
bool leave_to_batch_norm(Lowering& lowering, const Node& node);

void lower_convolution(Lowering& lowering, const Node& node);
void lower_matmul(Lowering& lowering, const Node& node);
void lower_update(Lowering& lowering, const Node& node);
/// With one of the plans that cuDNN gave for `evenly_padded(convolution_of(node))`.
void emit_cudnn(Lowering& lowering, const Node& node, const CudnnPlan& plan);
/// With the project's own kernel, and all that can be fused into it.
void lower_product(Lowering& lowering, const Node& node, const Convolution& conv);
/// Emits the kernel of a product whose tiling and tail are settled.
void emit_product(Lowering& lowering, const Node& node, const Node& place, const std::string& name, Product product);
/// Emits a filter gradient, with the bias gradient if that is present, and hands both to whoever wants them.
void emit_weight_gradients(Lowering& lowering, const Node& node, Product product, const Operand& bias_gradient);

}  // namespace oribi::cuda
