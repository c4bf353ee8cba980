// The float32 methods of convolution, and what they share.
#pragma once

#include "epilogue.hpp"
#include "geometry.hpp"
#include "simd/kernels.hpp"
#include "stage.hpp"

namespace oribi::cpu {

/// A forward pass, or the input gradient, which is one too: over dy, with the kernel turned round.
struct ConvPass {
  Geometry geometry;  ///< Of the forward op.
  bool is_gradient;
  BufferView source, kernel;
  Epilogue epilogue;

  Index source_channels() const { return is_gradient ? geometry.filters : geometry.channels; }
  Index target_channels() const { return is_gradient ? geometry.channels : geometry.filters; }
  /// The matrix that one tap of one group multiplies by.
  simd::Unpacked tap_matrix(const float* weights, Index tap, Index group = 0) const;
  Index groups() const { return geometry.channels / kernel.dims[2]; }
};

/// Into how many parts threads can cut a product's columns. Each has whole panels, and the last also what is left.
inline Index column_parts(Index columns) { return std::max<Index>(columns / simd::kernels().panel_columns, 1); }
Range columns_of(const Slice& slice, Index columns);

/// A filter gradient. Each chunk of the batch sums its own kernel, and the sums of dy's channels after it.
struct FilterPass {
  Geometry geometry;
  BufferView dy, x, dkernel;
  bool with_bias;
  BufferView partials;

  Index groups() const { return geometry.channels / dkernel.dims[2]; }
  Index partial_floats() const { return round_up(dkernel.size() + geometry.filters, 16); }
  float* partial(const Slice& slice) const {
    return slice.launch->data<float>(partials) + slice.chunk * partial_floats();
  }
  /// Takes these pixels of the slice's dy into the bias gradient.
  void add_to_bias(const Slice& slice, Range pixels, bool is_first) const;
};

// These set a stage's sizes and `run`, and add what else it reads.
[[gnu::cold]] void plan_direct(ProgramBuilder& builder, const Node& node, const ConvPass& pass, Stage& stage);
[[gnu::cold]] void plan_direct(const FilterPass& pass, Stage& stage);
[[gnu::cold]] void plan_depthwise(const ConvPass& pass, Stage& stage);
[[gnu::cold]] void plan_winograd(ProgramBuilder& builder, const Node& node, const ConvPass& pass, Stage& stage);
[[gnu::cold]] void plan_winograd(const FilterPass& pass, Stage& stage);
[[gnu::cold]] void plan_sparse(ProgramBuilder& builder, const Node& node, const Node& pool, const ConvPass& pass,
                               Stage& stage);
/// Its chunks sum the kernel with a row for each filter.
[[gnu::cold]] void plan_sparse(const Node& pool, FilterPass pass, Stage& stage);

/// For either gradient: the max pool's gradient that made its dy, if the sparse method wins. Otherwise null.
const Node* pool_of_sparse_gradient(const ProgramBuilder& builder, const Node& node, const Geometry& geometry);
/// By shape alone. `filter_transforms` is how often a run transforms the kernel or its gradient.
bool winograd_wins(const Geometry& geometry, bool is_input_gradient, Index filter_transforms);

}  // namespace oribi::cpu
