// The neighbours that the kernel of a product can do better than its epilogue would.
#pragma once

#include <string>

#include "oribi/backend/fuser.hpp"

namespace oribi::backend {

/// Extends the claim by the sum with a bias along the last axis, if that follows, and gives the bias; else nothing.
BufferView claim_bias(const ProgramBuilder& builder, Claim& claim);

/// The max pool with 2x2 windows, strides of 2 and no padding that is all that reads the claim's result; or null.
const Node* halving_pool_after(const ProgramBuilder& builder, const Claim& claim);

/// An unclaimed node that sums `dy` over all axes but the last (a bias gradient) and that may run at `place`; or null.
const Node* find_bias_gradient(const ProgramBuilder& builder, const BufferView& dy, const Node& place);

/// Adds that node, if there is one, and gives its result; else nothing.
BufferView claim_bias_gradient(const ProgramBuilder& builder, Claim& claim, const BufferView& dy);

/// Whether the optimizer is all that reads a gradient, and so can add up its partial sums itself.
bool only_updates(const ProgramBuilder& builder, const BufferView& gradient);

/// Whether, besides, nothing changes a product's factors later, so that it can wait for the optimizer's kernel.
bool can_wait_for_update(const ProgramBuilder& builder, const Node& product);

/// Whether a matrix product has one column or one term. It then gains more from fusion than from a product's kernel.
bool is_thin_product(const Node& node);

/// Whether a matrix product repays converting its factors to bfloat16.
bool is_large_product(const Node& node);

/// Whether a matrix product is a pass of a dense layer over so many rows, such as all steps of a batch, that it is a
/// 1x1 convolution in all but name.
bool has_many_rows(const Node& node);

}  // namespace oribi::backend
