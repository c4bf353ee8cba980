// The gradients of a convolution before a max pool and a ReLU, which leave about an eighth of dy. Those values are read
// from the pool's own gradient, and each is multiplied with a window, whose rows lie side by side in a padded image.
#include <algorithm>
#include <vector>

#include "conv/conv.hpp"

namespace oribi::cpu {
namespace {

/// Beyond this, Winograd's transforms cost little beside its products.
constexpr Index most_channels = 64;

struct PaddedLayout : Geometry {
  explicit PaddedLayout(const Geometry& geometry) : Geometry(geometry) {}

  Index window_row() const { return columns.taps * channels; }
  /// A short one is read on into the next pixels, whose sums are dropped.
  Index read_row() const { return std::max(window_row(), simd::Winners::short_row); }
  Index padded_row() const { return (columns.output + columns.taps - 1) * channels; }
  Index padded_floats() const { return ((rows.output + rows.taps - 1) * padded_row()) + read_row() - window_row(); }
  Index image_floats() const { return rows.input * row_size(); }
  bool is_padded() const { return padded_floats() > image_floats(); }
  /// Of the image's row in the padded one.
  Index place_of(Index row) const { return ((row + rows.pad) * padded_row()) + (columns.pad * channels); }
};

/// Such as those of a first layer over colour pictures. With AVX-512, dense products are hard to beat there.
bool short_rows_win(const PaddedLayout& layout) {
  return 2 * layout.window_row() > layout.read_row() &&
         (simd::kernels().lanes < 16 || (layout.filters <= 32 && layout.padded_floats() <= 8 * 1024));
}

/// Takes the place of dy among a stage's operands. The pool's stage goes if nothing else reads it.
class PooledGradient {
 public:
  PooledGradient(const Node& pool, const PaddedLayout& layout, Stage& stage)
      : values_(pool.inputs[0]), argmaxes_(pool.inputs[1]), layout_(layout) {
    const Geometry windows(pool.outputs[0], values_, pool.attributes.as<Window>());
    const auto place = [&](Index row, Index column) {
      return static_cast<std::int32_t>((row * layout.padded_row()) + (column * layout.channels));
    };
    for (Index row = 0; row < windows.rows.output; ++row) {
      for (Index column = 0; column < windows.columns.output; ++column)
        cell_places_.push_back(place(windows.rows.origin(row), windows.columns.origin(column)));
    }
    for (Index tap = 0; tap < windows.rows.taps * windows.columns.taps; ++tap)
      tap_places_.push_back(place(tap / windows.columns.taps, tap % windows.columns.taps));
    stage.name.insert(0, "sparse ");
    stage.sample_reads[0] = values_;
    stage.sample_reads.push_back(argmaxes_);
    stage.scratch_floats = layout.is_padded() ? layout.padded_floats() : 0;
  }

  simd::Winners of(const Slice& slice, Index sample) const {
    const Index first = sample * std::ssize(cell_places_) * layout_.filters;
    return {.values = slice.data(values_) + first,
            .argmaxes = slice.data<std::uint8_t>(argmaxes_) + first,
            .cells = std::ssize(cell_places_),
            .filters = layout_.filters,
            .taps = std::ssize(tap_places_),
            .cell_places = cell_places_.data(),
            .tap_places = tap_places_.data(),
            .window_rows = layout_.rows.taps,
            .window_row = layout_.read_row(),
            .image_row = layout_.padded_row()};
  }

 private:
  BufferView values_, argmaxes_;
  PaddedLayout layout_;
  std::vector<std::int32_t> cell_places_, tap_places_;
};

}  // namespace

const Node* pool_of_sparse_gradient(const ProgramBuilder& builder, const Node& node, const Geometry& geometry) {
  const auto source_of = [&](const BufferView& operand) {
    const std::vector<const Node*>& writers = builder.writers(operand);
    return writers.size() == 1 && builder.is_internal(operand) ? writers.front() : nullptr;
  };
  const BufferView& dy = node.inputs[0];
  const Node* const pool = source_of(dy);
  if (!is_op(pool, Op::max_pool_grad) || !is_op(source_of(pool->inputs[0]), Op::relu_grad) ||
      source_of(pool->inputs[1]) == nullptr || pool->inputs[1].type != Type::uint8 ||
      !same_values(dy, pool->outputs[0]) || !std::ranges::equal(dy.dims, pool->outputs[0].dims)) {
    return nullptr;
  }
  const auto is_plain = [](const Slide& slide) {
    return slide.stride * slide.dilation == 1 && slide.pad >= 0 && slide.pad + slide.input < slide.output + slide.taps;
  };
  const simd::Kernels& kernels = simd::kernels();
  const PaddedLayout layout(geometry);
  const bool fills_vectors = layout.read_row() == simd::Winners::short_row
                                 ? is_filter_gradient(node.op) && short_rows_win(layout)
                                 : layout.window_row() % 32 == 0 && geometry.batch >= 32;
  const bool wins = kernels.winners_input_gradient != nullptr && plain_convolution.holds(node.op) &&
                    4 * pool->inputs[0].size() <= dy.size() && is_plain(geometry.rows) && is_plain(geometry.columns) &&
                    fills_vectors && geometry.filters % kernels.lanes == 0 && layout.padded_floats() <= 64 * 1024 &&
                    geometry.channels <= most_channels && geometry.filters <= 4096;
  return wins ? pool : nullptr;
}

void plan_sparse(ProgramBuilder& builder, const Node& node, const Node& pool, const ConvPass& pass, Stage& stage) {
  const PaddedLayout layout(pass.geometry);
  const BufferView by_filter = emit_packing(builder, node, "by filter", pass.kernel, pass.kernel.size(), 1,
                                            [layout](const float* from, float* to, Index /*task*/) {
                                              simd::kernels().transpose(from, layout.filters, layout.patch_size(),
                                                                        layout.filters, to, layout.patch_size());
                                            });
  stage.reads.push_back(by_filter);
  stage.run = [=, dy = PooledGradient(pool, layout, stage), &kernels = simd::kernels()](const Slice& slice) {
    const EpilogueRun<float> dx(pass.epilogue, slice);
    for (Index sample = 0; sample < slice.samples.size(); ++sample) {
      const Index first = sample * layout.image_floats();
      float* const sums = layout.is_padded() ? slice.scratch : dx.data() + first;
      std::fill_n(sums, layout.padded_floats(), 0.0F);
      kernels.winners_input_gradient(dy.of(slice, sample), slice.launch->data<float>(by_filter), sums);
      for (Index row = 0; layout.is_padded() && row < layout.rows.input; ++row)
        std::copy_n(sums + layout.place_of(row), layout.row_size(), dx.data() + first + (row * layout.row_size()));
      dx.finish({first, first + layout.image_floats()});
    }
  };
}

void plan_sparse(const Node& pool, FilterPass pass, Stage& stage) {
  const PaddedLayout layout(pass.geometry);
  pass.dy = pool.inputs[0];
  const Index rows = layout.filters * layout.rows.taps;
  const bool drops_sums = layout.read_row() > layout.window_row();
  stage.kept_floats = drops_sums ? rows * layout.read_row() : 0;
  stage.run = [=, dy = PooledGradient(pool, layout, stage), &kernels = simd::kernels()](const Slice& slice) {
    float* const sums = drops_sums ? slice.kept : pass.partial(slice);
    if (slice.opens) std::fill_n(sums, rows * layout.read_row(), 0.0F);
    if (layout.is_padded()) std::fill_n(slice.scratch, layout.padded_floats(), 0.0F);
    for (Index sample = 0; sample < slice.samples.size(); ++sample) {
      const float* const x = slice.data(pass.x) + (sample * layout.image_floats());
      for (Index row = 0; layout.is_padded() && row < layout.rows.input; ++row)
        std::copy_n(x + (row * layout.row_size()), layout.row_size(), slice.scratch + layout.place_of(row));
      const simd::Winners winners = dy.of(slice, sample);
      kernels.winners_filter_gradient(winners, layout.is_padded() ? slice.scratch : x, sums);
      pass.add_to_bias(slice, {sample * winners.cells, (sample + 1) * winners.cells}, slice.opens && sample == 0);
    }
    for (Index row = 0; drops_sums && slice.closes && row < rows; ++row)
      std::copy_n(sums + (row * layout.read_row()), layout.window_row(),
                  pass.partial(slice) + (row * layout.window_row()));
  };
}

}  // namespace oribi::cpu
