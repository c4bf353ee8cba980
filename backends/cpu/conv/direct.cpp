// Direct convolutions, of any shape: products that read the image through a sweep's tables.
#include <algorithm>
#include <vector>

#include "conv/conv.hpp"
#include "conv/sweep.hpp"

namespace oribi::cpu {
namespace {

/// The offset of each of `channels` channels under each tap.
std::vector<Index> window_offsets(const Sweep::Phase& phase, Index channels) {
  std::vector<Index> offsets;
  offsets.reserve(phase.tap_offsets.size() * channels);
  for (const Index tap : phase.tap_offsets) {
    for (Index c = 0; c < channels; ++c) offsets.push_back(tap + c);
  }
  return offsets;
}

bool is_depthwise(const Geometry& geometry, Index groups) {
  return groups > 1 && groups == geometry.channels && groups == geometry.filters;
}

class DirectPass {
 public:
  DirectPass(ProgramBuilder& builder, const Node& node, const ConvPass& pass)
      : pass_(pass),
        sweep_(pass.geometry, pass.is_gradient),
        groups_(pass.groups()),
        channels_(pass.source_channels() / groups_),
        columns_(pass.target_channels() / groups_),
        width_(kernels_->packed_width(columns_)),
        is_depthwise_(is_depthwise(pass.geometry, groups_)),
        goes_by_lines_(is_depthwise_ && groups_ >= kernels_->lanes && !pass.is_gradient &&
                       pass.geometry.rows.dilation == 1 && simd::has_depthwise_line(pass.geometry.columns)),
        weights_(pass.kernel) {
    Index floats = 0;
    for (const Sweep::Phase& phase : sweep_.phases()) {
      tables_.push_back(is_depthwise_ ? phase.tap_numbers : window_offsets(phase, channels_));
      starts_.push_back(floats);
      floats += groups_ * std::ssize(tables_.back()) * width_;
      if (!is_depthwise_) continue;
      for (Index& row : tables_.back()) row *= groups_;
    }
    if (!is_depthwise_) weights_ = emit_weights(builder, node, floats);
    // With few pixels, threads that split them would each fetch all the weights.
    const Index pixels = pass.epilogue.output.size() / pass.geometry.batch / pass.target_channels();
    constexpr Index cached_floats = 1 << 17;
    const bool has_few_pixels = pixels < 12 * threads_of(builder).count() || floats > cached_floats;
    splits_columns_ = groups_ == 1 && has_few_pixels && pixels < columns_ && columns_ > kernels_->panel_columns;
  }

  void describe(Stage& stage) const {
    stage.group = sweep_.group();
    stage.most_parts = splits_columns_ ? ceil_div(columns_, kernels_->panel_columns) : sweep_.cell_rows();
    stage.scratch_floats = goes_by_lines_ ? 0 : sweep_.scratch_floats();
    stage.reads.push_back(weights_);
  }

  void operator()(const Slice& slice) const {
    const EpilogueRun<float> target(pass_.epilogue, slice);
    const Range all_cells{0, sweep_.cell_rows()};
    Range columns{0, columns_};
    if (splits_columns_) {
      const Range panels = Range{0, ceil_div(columns_, kernels_->panel_columns)}.part(slice.part, slice.parts);
      columns = {panels.begin * kernels_->panel_columns, std::min(panels.end * kernels_->panel_columns, columns_)};
    }
    const Range cells = splits_columns_ ? all_cells : all_cells.part(slice.part, slice.parts);
    if (goes_by_lines_) return compute_lines(slice, cells, target);
    const float* const images = slice.data(pass_.source);
    const Index channels = pass_.target_channels();
    sweep_.for_each_band(slice.samples.size(), cells, [&](const Band& band) {
      const float* const source = sweep_.source_of(band, images, slice.scratch);
      const Range pixels = sweep_.target_pixels(band);
      for (std::size_t phase = 0; phase < tables_.size(); ++phase) {
        compute(band, phase, columns, source, slice.launch->data<float>(weights_),
                target.data() + pixels.begin * channels, target.activation());
      }
      if (columns.size() == columns_) return target.finish_rest({pixels.begin * channels, pixels.end * channels});
      for (Index pixel = pixels.begin; pixel < pixels.end; ++pixel)
        target.finish_rest({pixel * channels + columns.begin, pixel * channels + columns.end});
    });
  }

 private:
  /// For each phase and group, the matrices of its taps, one below the other.
  BufferView emit_weights(ProgramBuilder& builder, const Node& node, Index floats) const {
    struct Place {
      Index tap, start, depth, row;
    };
    std::vector<Place> places;
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      Index row = 0;
      for (const Index tap : sweep_.phases()[i].tap_numbers) {
        places.push_back({tap, starts_[i], std::ssize(tables_[i]), row});
        row += channels_;
      }
    }
    const auto fill = [places, pass = pass_, width = width_, kernels = kernels_](const float* from, float* to,
                                                                                 Index task) {
      const Place& place = places[task];
      for (Index group = 0; group < pass.groups(); ++group) {
        const simd::Unpacked matrix = pass.tap_matrix(from, place.tap, group);
        const Index stride = kernels->packed_stride(matrix.columns);
        kernels->pack(matrix, to + place.start + group * place.depth * width + place.row * stride, stride,
                      place.depth * stride);
      }
    };
    return emit_packing(builder, node, "direct " + std::to_string(groups_), pass_.kernel, floats, std::ssize(places),
                        fill);
  }

  void compute_lines(const Slice& slice, Range lines, const EpilogueRun<float>& target) const {
    const Geometry& geometry = pass_.geometry;
    const float* const images = slice.data(pass_.source);
    const float* const weights = slice.launch->data<float>(weights_);
    const Index line_size = geometry.columns.output * groups_;
    for (Index image = 0; image < slice.samples.size(); ++image) {
      for (Index line = lines.begin; line < lines.end; ++line) {
        const Range taps = geometry.rows.taps_inside(line);
        const Index top = std::clamp<Index>(geometry.rows.origin(line), 0, geometry.rows.input - 1);
        const Index start = (image * geometry.rows.output + line) * line_size;
        kernels_->depthwise_line({.columns = geometry.columns,
                                  .channels = groups_,
                                  .rows = taps.size(),
                                  .x = images + (image * geometry.rows.input + top) * geometry.row_size(),
                                  .row_stride = geometry.row_size(),
                                  .weights = weights + taps.begin * geometry.columns.taps * groups_,
                                  .y = target.data() + start},
                                 target.activation());
        target.finish_rest({start, start + line_size});
      }
    }
  }

  void compute(const Band& band, std::size_t number, Range columns, const float* source, const float* weights,
               float* target, simd::Activation activation) const {
    const Sweep::Phase& phase = sweep_.phases()[number];
    const Index pixels = sweep_.pixel_count(band, phase);
    const Index depth = std::ssize(tables_[number]);
    const simd::Rows targets{phase.targets.empty() ? nullptr : phase.targets.data(), pass_.target_channels()};
    if (is_depthwise_) {
      kernels_->depthwise({source, groups_, phase.sources.data(), pixels, phase.tap_offsets.data(), depth}, weights,
                          tables_[number].data(), target, targets, activation);
      return;
    }
    for (Index group = 0; group < groups_; ++group) {
      const Index first = group * columns_ + columns.begin;
      const float* const panels = weights + starts_[number] + (group * width_ + columns.begin) * depth;
      kernels_->multiply({.rows = pixels,
                          .columns = columns.size(),
                          .depth = depth,
                          .a = source + group * channels_,
                          .a_rows = {phase.sources.data()},
                          .a_depth = tables_[number].data(),
                          .b = kernels_->packed(panels, depth, columns_),
                          .c = target + first,
                          .c_rows = targets,
                          .activation = activation.from(first)});
    }
  }

  const simd::Kernels* kernels_ = &simd::kernels();
  ConvPass pass_;
  Sweep sweep_;
  Index groups_, channels_, columns_, width_;  ///< The last three are of one group.
  bool is_depthwise_, goes_by_lines_;
  bool splits_columns_ = false;
  BufferView weights_;
  /// For each phase: the offsets of a window's values or, if depthwise, of its taps' weights.
  std::vector<std::vector<Index>> tables_;
  std::vector<Index> starts_;  ///< Of each phase's packed weights.
};

class DirectFilterGradient {
 public:
  explicit DirectFilterGradient(const FilterPass& pass)
      : pass_(pass),
        sweep_(pass.geometry, false),
        window_(window_offsets(sweep_.phases().front(), pass.dkernel.dims[2])),
        columns_(pass.geometry.filters / pass.groups()) {}

  void describe(Stage& stage) const {
    stage.group = sweep_.group();
    stage.scratch_floats = packed_floats() + sweep_.scratch_floats();
  }

  void operator()(const Slice& slice) const {
    bool is_first = slice.opens;
    const Range cells = Range{0, sweep_.cell_rows()}.part(slice.part, slice.parts);
    sweep_.for_each_band(slice.samples.size(), cells, [&](const Band& band) {
      const Range pixels = sweep_.target_pixels(band);
      add_band(slice, sweep_.source_of(band, slice.data(pass_.x), slice.scratch + packed_floats()), pixels, is_first);
      pass_.add_to_bias(slice, pixels, is_first);
      is_first = false;
    });
  }

 private:
  Index packed_floats() const { return sweep_.most_pixels() * kernels_->packed_width(columns_); }

  void add_band(const Slice& slice, const float* x, Range pixels, bool is_first) const {
    const Sweep::Phase& phase = sweep_.phases().front();
    const Index filters = pass_.geometry.filters;
    const float* const dy = slice.data(pass_.dy) + pixels.begin * filters;
    float* const sums = pass_.partial(slice);
    if (is_depthwise(pass_.geometry, pass_.groups())) {
      if (is_first) std::fill_n(sums, pass_.dkernel.size(), 0.0F);
      kernels_->depthwise_filter_gradient(
          {x, filters, phase.sources.data(), pixels.size(), window_.data(), std::ssize(window_)}, dy, sums);
      return;
    }
    // Longer rows would map a panel to a few sets of the cache.
    constexpr Index longest_in_place = 64;
    const bool in_place = columns_ % kernels_->lanes == 0 && filters <= longest_in_place;
    for (Index group = 0; group < pass_.groups(); ++group) {
      const float* const gradient = dy + group * columns_;
      kernels_->multiply({.rows = std::ssize(window_),
                          .columns = columns_,
                          .depth = pixels.size(),
                          .a = x + group * pass_.dkernel.dims[2],
                          .a_rows = {window_.data()},
                          .a_depth = phase.sources.data(),
                          .b = in_place
                                   ? kernels_->in_place(gradient, filters)
                                   : kernels_->pack_all({gradient, pixels.size(), columns_, filters}, slice.scratch),
                          .c = sums + group * columns_,
                          .c_rows = {.stride = filters},
                          .accumulate = !is_first});
    }
  }

  const simd::Kernels* kernels_ = &simd::kernels();
  FilterPass pass_;
  Sweep sweep_;
  std::vector<Index> window_;
  Index columns_;  ///< The filters of one group.
};

}  // namespace

void plan_direct(ProgramBuilder& builder, const Node& node, const ConvPass& pass, Stage& stage) {
  DirectPass direct(builder, node, pass);
  direct.describe(stage);
  stage.run = std::move(direct);
}

void plan_direct(const FilterPass& pass, Stage& stage) {
  DirectFilterGradient direct(pass);
  direct.describe(stage);
  stage.run = std::move(direct);
}

}  // namespace oribi::cpu
