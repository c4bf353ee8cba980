#include <algorithm>
#include <cmath>
#include <utility>

#include "epilogue.hpp"
#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "processor.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

/// Two sums for each channel, over all the rows of an array.
class ChannelSums {
 public:
  ChannelSums(ProgramBuilder& builder, const BufferView& x)
      : channels_(x.last_dim()),
        rows_(x.size() / channels_),
        chunks_(chunk_count(rows_, channels_)),
        stride_(round_up(2 * channels_, 16)),
        threads_(threads_of(builder)),
        partials_(builder.scratch(Type::float64, chunks_ * stride_)) {}

  const BufferView& scratch() const { return partials_; }

  /// `terms(flat position, channel)` gives a pair to add. Returns every first sum, followed by every second.
  template <class Terms>
  const double* run(const Launch& launch, const Terms& terms) const {
    auto* const partials = launch.data<double>(partials_);
    threads_.run(chunks_, [&](Index chunk, Index /*slot*/) {
      double* const sums = partials + chunk * stride_;
      std::fill_n(sums, stride_, 0.0);
      vectorized([terms, sums, channels = channels_, rows = Range{0, rows_}.part(chunk, chunks_)] {
        for (Index row = rows.begin; row < rows.end; ++row) {
          for (Index c = 0; c < channels; ++c) {
            const auto [first, second] = terms(row * channels + c, c);
            sums[c] += first;
            sums[channels + c] += second;
          }
        }
      });
    });
    sum_into_first_row(partials, chunks_, stride_);
    return partials;
  }

 private:
  Index channels_, rows_, chunks_, stride_;
  Threads threads_;
  BufferView partials_;
};

struct TwoTerms {
  double first, second;
};

/// Stores `value(position, channel)` everywhere in the slice of the output, and applies the epilogue.
template <class F, class Value>
void map_channels(const Slice& slice, const BufferView& x, const Epilogue& epilogue, const Value& value) {
  const EpilogueRun<F> y(epilogue, slice);
  const Index channels = x.last_dim();
  const Range all = slice.share(x.size() / slice.batch / channels);
  const Index step = ceil_div(cached_elements, channels);
  for (Index i = 0; i < ceil_div(all.size(), step); ++i) {
    const Range rows = all.piece(i, step);
    vectorized([value, rows, channels, to = y.data()] {
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index c = 0; c < channels; ++c) to[row * channels + c] = value(row * channels + c, c);
      }
    });
    y.finish_rest({rows.begin * channels, rows.end * channels});
  }
}

Stage channel_stage(const Node& node, const BufferView& x) {
  Stage stage = elementwise_stage(name_of(node.op), x.dims[0], x.size());
  stage.most_parts = std::min(stage.most_parts, x.size() / stage.samples / x.last_dim());
  return stage;
}

double inverse_deviation(double variance, const BatchNorm& norm) { return 1 / std::sqrt(variance + norm.epsilon); }

std::vector<BufferView> inputs_of(const Node& node) { return {node.inputs.begin(), node.inputs.end()}; }

}  // namespace

void lower_moments(ProgramBuilder& builder, const Node& node) {
  const BufferView x = node.inputs[0];
  const ChannelSums sums(builder, x);
  const auto run = [=, mean = node.outputs[0], variance = node.outputs[1]](const Launch& launch) {
    dispatch_float(x.type, [&]<class F>() {
      // Measuring from the first row keeps a large mean from cancelling the variance.
      const F* const values = launch.data<F>(x);
      const double* const totals = sums.run(launch, [values](Index at, Index c) {
        const double shifted = static_cast<double>(values[at]) - values[c];
        return TwoTerms{shifted, shifted * shifted};
      });
      const Index channels = x.last_dim();
      const double rows = static_cast<double>(x.size()) / static_cast<double>(channels);
      for (Index c = 0; c < channels; ++c) {
        const double shift = totals[c] / rows;
        launch.data<F>(mean)[c] = static_cast<F>(values[c] + shift);
        launch.data<F>(variance)[c] = static_cast<F>(std::max(totals[channels + c] / rows - shift * shift, 0.0));
      }
    });
  };
  emit(builder, node, run, {sums.scratch()});
}

void lower_batch_norm(ProgramBuilder& builder, const Node& node, const Epilogue& epilogue) {
  const BufferView x = node.inputs[0];
  const BufferView scales = builder.scratch(x.type, x.last_dim());
  const std::vector<BufferView> in = inputs_of(node);
  const auto find_scales = [=, norm = node.attributes.as<BatchNorm>()](const Launch& launch) {
    dispatch_float(x.type, [&]<class F>() {
      for (Index c = 0; c < x.last_dim(); ++c) {
        launch.data<F>(scales)[c] =
            static_cast<F>(launch.data<F>(in[3])[c] * inverse_deviation(launch.data<F>(in[2])[c], norm));
      }
    });
  };
  builder.emit({"channel_factors", {in[2], in[3]}, {scales}, find_scales});

  Stage stage = channel_stage(node, x);
  stage.sample_reads = {x};
  stage.reads = {scales, in[1], in[4]};
  stage.run = [=](const Slice& slice) {
    dispatch_float(x.type, [&]<class F>() {
      const F* const values = slice.data<F>(x);
      const F* const mean = slice.launch->data<F>(in[1]);
      const F* const beta = slice.launch->data<F>(in[4]);
      const F* const scale = slice.launch->data<F>(scales);
      map_channels<F>(slice, x, epilogue,
                      [=](Index at, Index c) { return (values[at] - mean[c]) * scale[c] + beta[c]; });
    });
  };
  emit(builder, epilogue, std::move(stage));
}

void lower_batch_norm_grad_scale(ProgramBuilder& builder, const Node& node) {
  const BufferView x = node.inputs[1];
  const ChannelSums sums(builder, x);
  const auto norm = node.attributes.as<BatchNorm>();
  const auto run = [=, in = inputs_of(node), dgamma = node.outputs[0], dbeta = node.outputs[1]](const Launch& launch) {
    dispatch_float(x.type, [&]<class F>() {
      const F* const dy = launch.data<F>(in[0]);
      const F* const values = launch.data<F>(x);
      const F* const mean = launch.data<F>(in[2]);
      const F* const variance = launch.data<F>(in[3]);
      const double* const totals = sums.run(launch, [=](Index at, Index c) {
        return TwoTerms{static_cast<double>(dy[at]) * (values[at] - mean[c]), dy[at]};
      });
      for (Index c = 0; c < x.last_dim(); ++c) {
        launch.data<F>(dgamma)[c] = static_cast<F>(totals[c] * inverse_deviation(variance[c], norm));
        launch.data<F>(dbeta)[c] = static_cast<F>(totals[x.last_dim() + c]);
      }
    });
  };
  emit(builder, node, run, {sums.scratch()});
}

void lower_batch_norm_grad_input(ProgramBuilder& builder, const Node& node, const Epilogue& epilogue) {
  const BufferView x = node.inputs[1];
  const Index channels = x.last_dim();
  const double per_row = static_cast<double>(channels) / static_cast<double>(x.size());
  const BufferView factors = builder.scratch(x.type, 3 * channels);
  const auto norm = node.attributes.as<BatchNorm>();
  const std::vector<BufferView> in = inputs_of(node);
  const auto find_factors = [=](const Launch& launch) {
    dispatch_float(x.type, [&]<class F>() {
      F* const scale = launch.data<F>(factors);
      for (Index c = 0; c < channels; ++c) {
        const double r = inverse_deviation(launch.data<F>(in[3])[c], norm);
        scale[c] = static_cast<F>(launch.data<F>(in[4])[c] * r);
        scale[channels + c] = static_cast<F>(launch.data<F>(in[5])[c] * r * per_row);
        scale[2 * channels + c] = static_cast<F>(launch.data<F>(in[6])[c] * per_row);
      }
    });
  };
  builder.emit({"channel_factors", {in.begin() + 3, in.end()}, {factors}, find_factors});

  Stage stage = channel_stage(node, x);
  stage.sample_reads = {in[0], x};
  stage.reads = {factors, in[2]};
  stage.run = [=](const Slice& slice) {
    dispatch_float(x.type, [&]<class F>() {
      const F* const dy = slice.data<F>(in[0]);
      const F* const values = slice.data<F>(x);
      const F* const mean = slice.launch->data<F>(in[2]);
      const F* const scale = slice.launch->data<F>(factors);
      const F* const slope = scale + channels;
      const F* const offset = slope + channels;
      if (norm.batch_statistics == 0) {
        map_channels<F>(slice, x, epilogue, [=](Index at, Index c) { return scale[c] * dy[at]; });
      } else {
        map_channels<F>(slice, x, epilogue, [=](Index at, Index c) {
          return scale[c] * (dy[at] - (offset[c] + (values[at] - mean[c]) * slope[c]));
        });
      }
    });
  };
  emit(builder, epilogue, std::move(stage));
}

}  // namespace oribi::cpu
