// The gradients of a convolution before a max pool and a ReLU, which leave about an eighth of dy. Only those values are
// multiplied, each with the rows of a window, whose values lie side by side in a padded image.
#include <algorithm>

#include "conv/conv.hpp"

namespace oribi::cpu {
namespace {

/// Beyond this, Winograd's transforms cost little beside its products.
constexpr Index most_channels = 64;
/// Its rows of x or dx stay in the first-level cache.
constexpr Index sparse_band_floats = 6 * 1024;

struct SparseLayout : Geometry {
  explicit SparseLayout(const Geometry& geometry) : Geometry(geometry) {}

  Index window_row() const { return columns.taps * channels; }
  Index padded_row() const { return (columns.output + columns.taps - 1) * channels; }
  Index padded_floats() const { return round_up((rows.output + rows.taps - 1) * padded_row(), 16); }
  Index band_rows() const {
    return std::clamp<Index>((sparse_band_floats / padded_row()) - rows.taps + 1, 2, std::max<Index>(rows.output, 2));
  }
  Index band_pixels() const { return band_rows() * columns.output; }
  /// An odd number of cache lines for each filter, so that their lists grow in different sets.
  Index list_capacity() const { return (ceil_div(band_pixels(), 16) | 1) * 16; }
  Index entries() const { return (list_capacity() * filters) + 16; }
  Index most_lists() const { return std::max(band_pixels(), filters); }
  /// The padded image, and then a band's lists.
  Index scratch_floats() const { return padded_floats() + (2 * (entries() + most_lists())); }

  simd::Lists lists_in(float* scratch) const {
    float* const values = scratch + padded_floats();
    auto* const offsets = reinterpret_cast<std::int32_t*>(values + entries());
    return {values, offsets, offsets + entries(), offsets + entries() + most_lists()};
  }
  /// Of the image's row in the padded one.
  Index place_of(Index row) const { return ((row + rows.pad) * padded_row()) + (columns.pad * channels); }
  Index dy_offset(Index sample, Index row) const { return ((sample * rows.output) + row) * columns.output * filters; }
};

/// From a matrix whose rows number whole vectors. Panels that lie side by side are a plain matrix.
void transpose_into(const float* from, Index rows, Index columns, float* to) {
  simd::kernels().pack({from, columns, rows, columns, true}, to, rows, simd::kernels().panel_columns);
}

}  // namespace

bool sparse_gradient_wins(const ProgramBuilder& builder, const Node& node, const Geometry& geometry) {
  const auto source_of = [&](const Node& reader) {
    const std::vector<const Node*>& writers = builder.writers(reader.inputs[0]);
    return writers.size() == 1 ? writers.front() : nullptr;
  };
  const Node* const pool = source_of(node);
  if (!is_op(pool, Op::max_pool_grad) || !is_op(source_of(*pool), Op::relu_grad)) return false;
  const auto is_plain = [](const Slide& slide) {
    return slide.stride * slide.dilation == 1 && slide.pad >= 0 && slide.pad + slide.input < slide.output + slide.taps;
  };
  const simd::Kernels& kernels = simd::kernels();
  const SparseLayout layout(geometry);
  return kernels.add_sparse_product != nullptr && plain_convolution.holds(node.op) &&
         4 * pool->inputs[0].size() <= pool->outputs[0].size() && is_plain(geometry.rows) &&
         is_plain(geometry.columns) && layout.window_row() % 32 == 0 && geometry.filters % kernels.lanes == 0 &&
         geometry.batch >= 32 && layout.padded_floats() <= 64 * 1024 && geometry.channels <= most_channels &&
         geometry.filters <= 4096;
}

void plan_sparse(ProgramBuilder& builder, const Node& node, const ConvPass& pass, Stage& stage) {
  const SparseLayout layout(pass.geometry);
  const BufferView by_filter = emit_packing(builder, node, "by filter", pass.kernel, pass.kernel.size(), 1,
                                            [layout](const float* from, float* to, Index /*task*/) {
                                              transpose_into(from, layout.patch_size(), layout.filters, to);
                                            });
  stage.name.insert(0, "sparse ");
  stage.reads.push_back(by_filter);
  stage.scratch_floats = layout.scratch_floats();
  stage.run = [=, &kernels = simd::kernels()](const Slice& slice) {
    const EpilogueRun<float> dx(pass.epilogue, slice);
    const simd::Lists lists = layout.lists_in(slice.scratch);
    const Index width = layout.columns.output;
    for (Index sample = 0; sample < slice.samples.size(); ++sample) {
      std::fill_n(slice.scratch, layout.padded_floats(), 0.0F);
      for (Index top = 0; top < layout.rows.output; top += layout.band_rows()) {
        const Index height = std::min(layout.band_rows(), layout.rows.output - top);
        kernels.list_by_row(slice.data(pass.source) + layout.dy_offset(sample, top), height * width, layout.filters,
                            layout.patch_size(), lists);
        for (Index tap = 0; tap < layout.rows.taps; ++tap) {
          for (Index row = 0; row < height; ++row) {
            kernels.add_sparse_product(lists, {row * width, (row + 1) * width},
                                       slice.launch->data<float>(by_filter) + (tap * layout.window_row()),
                                       layout.window_row(),
                                       {slice.scratch + ((top + row + tap) * layout.padded_row()), layout.channels});
          }
        }
      }
      for (Index row = 0; row < layout.rows.input; ++row) {
        const Index first = ((sample * layout.rows.input) + row) * layout.row_size();
        std::copy_n(slice.scratch + layout.place_of(row), layout.row_size(), dx.data() + first);
        dx.finish({first, first + layout.row_size()});
      }
    }
  };
}

void plan_sparse(const FilterPass& pass, Stage& stage) {
  const SparseLayout layout(pass.geometry);
  stage.name.insert(0, "sparse ");
  stage.scratch_floats = layout.scratch_floats();
  stage.kept_floats = pass.dkernel.size();
  stage.run = [=, &kernels = simd::kernels()](const Slice& slice) {
    const simd::Lists lists = layout.lists_in(slice.scratch);
    const Index pixels = layout.rows.output * layout.columns.output;
    const bool is_padded =
        layout.rows.input < layout.rows.output + layout.rows.taps - 1 || layout.row_size() < layout.padded_row();
    if (slice.opens) std::fill_n(slice.kept, pass.dkernel.size(), 0.0F);
    if (is_padded) std::fill_n(slice.scratch, layout.padded_floats(), 0.0F);
    for (Index sample = 0; sample < slice.samples.size(); ++sample) {
      const float* x = slice.data(pass.x) + (sample * layout.rows.input * layout.row_size());
      for (Index row = 0; is_padded && row < layout.rows.input; ++row)
        std::copy_n(x + (row * layout.row_size()), layout.row_size(), slice.scratch + layout.place_of(row));
      if (is_padded) x = slice.scratch;
      for (Index top = 0; top < layout.rows.output; top += layout.band_rows()) {
        for (Index filter = 0; filter < layout.filters; ++filter)
          lists.starts[filter] = lists.ends[filter] = static_cast<std::int32_t>(filter * layout.list_capacity());
        for (Index row = top; row < std::min(top + layout.band_rows(), layout.rows.output); ++row) {
          kernels.list_by_column(slice.data(pass.dy) + layout.dy_offset(sample, row), layout.columns.output,
                                 layout.filters, row * layout.padded_row(), layout.channels, lists);
        }
        for (Index tap = 0; tap < layout.rows.taps; ++tap) {
          kernels.add_sparse_product(lists, {0, layout.filters}, x + (tap * layout.padded_row()), layout.window_row(),
                                     {slice.kept + (tap * layout.window_row()), layout.patch_size()});
        }
      }
      pass.add_to_bias(slice, {sample * pixels, (sample + 1) * pixels}, slice.opens && sample == 0);
    }
    if (slice.closes) transpose_into(slice.kept, layout.filters, layout.patch_size(), pass.partial(slice));
  };
}

}  // namespace oribi::cpu
