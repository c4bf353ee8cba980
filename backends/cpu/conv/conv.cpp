#include "conv/conv.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "sums.hpp"

namespace oribi::cpu {
namespace {

double cycles_of(const Node& node) {
  constexpr double flops_per_cycle = 24;
  constexpr double cycles_per_value = 0.25;
  return flops_of(node) / flops_per_cycle +
         cycles_per_value * static_cast<double>(node.inputs[0].size() + node.outputs[0].size());
}

/// Enough to keep many threads busy, but each chunk costs a pass over a whole kernel.
Index filter_chunks(const Geometry& geometry, Index kernel_size) {
  constexpr Index partial_floats = Index{10} << 20;
  constexpr Index least_pixels = 256;
  const Index affordable = std::max<Index>(partial_floats / kernel_size, 8);
  const Index wanted = geometry.batch >= 128 && affordable >= 32 ? 32 : 16;
  Index chunks = affordable < wanted ? 8 : wanted;
  while (chunks > 1 && geometry.pixels() < chunks * least_pixels) chunks /= 2;
  if (2 * geometry.batch > chunks) return std::min(chunks, geometry.batch);
  return geometry.batch * std::min(chunks / geometry.batch, ceil_div(geometry.rows.output, simd::tile_side));
}

/// For one piece of the kernel. The first also takes the bias. Chunks that are `by_filter` have a row for each filter,
/// and the piece whole rows.
void sum_chunks(const FilterPass& pass, Index chunks, bool by_filter, const BufferView& dbias, Range piece,
                const Launch& launch) {
  auto* const sums = launch.data<float>(pass.partials);
  const auto add_up = [&](Range range) {
    add_partials(sums + pass.partial_floats(), chunks - 1, pass.partial_floats(), range, sums);
  };
  add_up(piece);
  if (const Index row = pass.geometry.patch_size(); by_filter) {
    simd::kernels().transpose(sums + piece.begin, row, piece.size() / row, row,
                              launch.data<float>(pass.dkernel) + (piece.begin / row), pass.geometry.filters);
  } else {
    std::copy(sums + piece.begin, sums + piece.end, launch.data<float>(pass.dkernel) + piece.begin);
  }
  if (!pass.with_bias || piece.begin != 0) return;
  add_up({pass.dkernel.size(), pass.dkernel.size() + dbias.size()});
  std::copy_n(sums + pass.dkernel.size(), dbias.size(), launch.data<float>(dbias));
}

}  // namespace

simd::Unpacked ConvPass::tap_matrix(const float* weights, Index tap, Index group) const {
  const Index channels = kernel.dims[2];
  const Index filters = geometry.filters / groups();
  const float* const first = weights + tap * channels * geometry.filters + group * filters;
  if (is_gradient) return {first, filters, channels, geometry.filters, true};
  return {first, channels, filters, geometry.filters};
}

Range columns_of(const Slice& slice, Index columns) {
  const Index width = simd::kernels().panel_columns;
  const Range panels = Range{0, column_parts(columns)}.part(slice.part, slice.parts);
  return {panels.begin * width, slice.part + 1 == slice.parts ? columns : panels.end * width};
}

void FilterPass::add_to_bias(const Slice& slice, Range pixels, bool is_first) const {
  if (!with_bias) return;
  float* const sums = partial(slice) + dkernel.size();
  if (is_first) std::fill_n(sums, geometry.filters, 0.0F);
  simd::kernels().add_columns(slice.data(dy) + pixels.begin * geometry.filters, pixels.size(), geometry.filters, sums);
}

void lower_conv(ProgramBuilder& builder, const Node& node, const Epilogue& epilogue) {
  const bool is_gradient = is_input_gradient(node.op);
  const BufferView& source = node.inputs[0];
  const BufferView& target = node.outputs[0];
  const ConvPass pass{{is_gradient ? target : source, is_gradient ? source : target, node.attributes.as<Window>()},
                      is_gradient,
                      source,
                      node.inputs[1],
                      epilogue};
  Stage stage{.name = name_of(node.op),
              .samples = source.dims[0],
              .cycles = cycles_of(node),
              .flops = flops_of(node),
              .sample_reads = {source}};
  if (const Node* pool = is_gradient ? pool_of_sparse_gradient(builder, node, pass.geometry) : nullptr) {
    plan_sparse(builder, node, *pool, pass, stage);
  } else if (pass.groups() == 1 &&
             winograd_wins(pass.geometry, is_gradient, builder.is_constant(pass.kernel) ? 0 : 1)) {
    plan_winograd(builder, node, pass, stage);
  } else if (pass.geometry.is_depthwise(pass.groups())) {
    plan_depthwise(pass, stage);
  } else {
    plan_direct(builder, node, pass, stage);
  }
  emit(builder, epilogue, std::move(stage));
}

void lower_conv_grad_filter(ProgramBuilder& builder, const Node& node, const BufferView& dbias) {
  const BufferView dy = node.inputs[0];
  const BufferView x = node.inputs[1];

  FilterPass pass{{x, dy, node.attributes.as<Window>()}, dy, x, node.outputs[0], dbias.buffer >= 0, {}};
  const Index chunks = filter_chunks(pass.geometry, pass.dkernel.size());
  pass.partials = builder.scratch(Type::float32, chunks * pass.partial_floats());
  // The sparse method takes whole samples.
  const Node* const pool = chunks <= x.dims[0] ? pool_of_sparse_gradient(builder, node, pass.geometry) : nullptr;
  const Index grain = round_up(grain_for(2 * chunks), pool != nullptr ? 16 * pass.geometry.patch_size() : 64);
  Stage stage{.name = name_of(node.op) + std::string(pass.with_bias ? "+bias_grad" : ""),
              .samples = x.dims[0],
              .cycles = cycles_of(node),
              .flops = flops_of(node),
              .chunks = chunks,
              .sample_reads = {dy, x},
              .writes = {pass.dkernel, dbias, pass.partials},
              .finishing_tasks = ceil_div(pass.dkernel.size(), grain),
              .finish = [=, by_filter = pool != nullptr](const Launch& launch, Index task) {
                sum_chunks(pass, chunks, by_filter, dbias, Range{0, pass.dkernel.size()}.piece(task, grain), launch);
              }};
  if (pool != nullptr) {
    plan_sparse(*pool, pass, stage);
  } else if (pass.groups() == 1 && winograd_wins(pass.geometry, false, chunks)) {
    plan_winograd(pass, stage);
  } else {
    plan_direct(pass, stage);
  }
  emit(builder, std::move(stage));
}

}  // namespace oribi::cpu
