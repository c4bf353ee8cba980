// From a graph's nodes to kernels.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "choice_cache.hpp"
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
};

std::unique_ptr<Program> compile(const Graph& graph, const Options& options, Providers& providers);

/// Throws if the options ask for cuDNN and it cannot be used.
void check_cudnn_is_there(const Options& options);

struct FusedTail {
  Tail tail;
  const Node* place;
};
/// Extends a chain of stages by the pool gradient that follows it, if that can be a tail.
FusedTail with_unpool(ProgramBuilder& builder, const Fusion& fusion);

/// Emits a kernel that only sums parts and applies a tail.
void emit_finish(ProgramBuilder& builder, const Node& place, const std::string& name, const Parts& parts,
                 const Tail& tail);

/// Throws unless each operand has fewer than 2^31 values, which is what the image kernels can index.
void check_indexable(const Node& node);

/// Each emits one kernel and returns true if the graph ends a classifier here: at this matmul, or at the one that
/// follows features which are still to be summed from their parts.
bool lower_head(ProgramBuilder& builder, const Node& product);
bool lower_head_from_parts(ProgramBuilder& builder, const Parts& parts, const FusedTail& features);

/// Returns false for any other node.
bool lower_float64_convolution(ProgramBuilder& builder, const Node& node);

void lower_convolution(Lowering& lowering, const Node& node);
void lower_matmul(Lowering& lowering, const Node& node);
void lower_update(Lowering& lowering, const Node& node);
/// With one of the plans that cuDNN gave for `evenly_padded(convolution_of(node))`.
void emit_cudnn(ProgramBuilder& builder, const Node& node, const CudnnPlan& plan);
/// With the project's own kernel, and all that can be fused into it.
void lower_product(Lowering& lowering, const Node& node, const Convolution& conv);

}  // namespace oribi::cuda
