#include <algorithm>
#include <cmath>
#include <utility>

#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/matched_data.hpp"
#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

constexpr double least_deviation = 1e-7;

/// The axes of given statistics line up with the last of `axes`.
Shape given_statistics_shape(const Shape& given, const std::vector<int>& axes, const Shape& input) {
  Shape shape = detail::broadcast_shape_of({}, input);
  for (int i = 1; i <= given.rank(); ++i) {
    const int axis = axes[axes.size() - i];
    if (given[-i] != 1 && given[-i] != input[axis]) {
      detail::fail("statistics of shape ", given, " do not fit the lengths ", detail::lengths_of(axes, input),
                   " of the input's axes");
    }
    shape[axis] = given[-i];
  }
  return shape;
}

/// Merges the moments of batches in float64, which stays accurate where the mean is far larger than the spread.
class RunningMoments {
 public:
  void add(const Tensor& batch, const std::vector<int>& kept) {
    std::vector<int> reduced;
    for (int axis = 0; axis < batch.rank(); ++axis) {
      if (std::ranges::count(kept, axis) == 0) reduced.push_back(axis);
    }
    const Tensor values = cast(batch, DType::float64);
    const Tensor batch_mean = oribi::mean(values, reduced, true);
    const Tensor batch_variance = oribi::mean(square(values - batch_mean), reduced, true);
    const auto count = static_cast<double>(detail::lengths_of(reduced, batch.shape()).size());
    count_ += count;
    const double share = count / count_;
    const Tensor step = batch_mean - mean_;
    variance_ = variance_ * (1 - share) + batch_variance * share + square(step) * (share * (1 - share));
    mean_ = mean_ + step * share;
  }

  const Tensor& mean() const { return mean_; }
  const Tensor& variance() const { return variance_; }

 private:
  double count_ = 0;
  Tensor mean_ = zeros({}, DType::float64);
  Tensor variance_ = zeros({}, DType::float64);
};

}  // namespace

void Normalization::prepare() {
  const std::optional<Numbers>& mean = options_.mean;
  const std::optional<Numbers>& variance = options_.variance;
  if (mean.has_value() != variance.has_value()) detail::fail("Normalization: give both mean and variance, or neither");
  if (!mean) return;
  for (const double value : variance->values) detail::checked_not_negative("Normalization: variance", value);
  const std::size_t axes = options_.axis.list() ? options_.axis.list()->size() : 0;
  if (std::cmp_greater(std::max(mean->shape.rank(), variance->shape.rank()), axes)) {
    detail::fail("Normalization: a mean of shape ", mean->shape, " and a variance of shape ", variance->shape,
                 " have more axes than the ", axes, " that `axis` names");
  }
}

void Normalization::adapt(const Tensor& x) { adapt(Dataset(x).prefetch(0)); }

void Normalization::adapt(const Dataset& data) {
  constexpr std::int64_t values_per_batch = 1 << 20;
  if (options_.mean) detail::fail(name(), ": cannot adapt, since it was given its mean and variance");
  if (data.size() == 0) detail::fail(name(), ": cannot adapt to no samples");
  const Dataset samples = detail::matched_to_layer(*this, data);
  const NoGrad no_grad;
  const Tensor first = expand_dims(samples.get(0).x, 0);
  (*this)(first);  // Builds it, or checks that it was built for such samples.
  const std::vector<int> axes = detail::sample_axes(options_.axis, first.shape());
  RunningMoments moments;
  const std::int64_t batch_size = 1 + values_per_batch / std::max<std::int64_t>(first.size(), 1);
  for (const Sample& batch : samples.batch(std::min(batch_size, data.size()))) moments.add(batch.x, axes);
  if (!std::isfinite(sum(moments.variance()).item())) detail::fail(name(), ": cannot adapt to NaN or infinite values");
  mean_.assign(reshape(moments.mean(), mean_.shape()));
  variance_.assign(reshape(moments.variance(), variance_.shape()));
}

void Normalization::build(const Shape& input_shape) {
  if (options_.mean) return;
  const Shape shape = detail::lengths_of(detail::sample_axes(options_.axis, input_shape), input_shape);
  mean_ = add_weight("mean", shape, {"zeros", false});
  variance_ = add_weight("variance", shape, {"ones", false});
  count_ = add_weight("count", {}, {"zeros", false});
}

Tensor Normalization::call(const Tensor& x, bool /*training*/) {
  const std::vector<int> axes = detail::sample_axes(options_.axis, x.shape());
  const Tensor values = detail::floating(x);
  Tensor center;
  Tensor deviation;
  if (options_.mean) {
    std::vector<double> roots = options_.variance->values;
    for (double& root : roots) root = std::max(std::sqrt(root), least_deviation);
    center = detail::constant(given_statistics_shape(options_.mean->shape, axes, x.shape()), options_.mean->values,
                              values.dtype());
    deviation =
        detail::constant(given_statistics_shape(options_.variance->shape, axes, x.shape()), roots, values.dtype());
  } else {
    center = detail::spread_over(mean_, axes, x.shape());
    deviation = maximum(sqrt(detail::spread_over(variance_, axes, x.shape())), least_deviation);
  }
  return options_.invert ? values * deviation + center : (values - center) / deviation;
}

}  // namespace oribi
