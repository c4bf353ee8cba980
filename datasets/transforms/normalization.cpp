// Scaling, mean-centring and standardization.
#include <algorithm>
#include <cmath>

#include "images/pixels.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "transforms/rule.hpp"

namespace oribi::detail {
namespace {

/// The shape of the statistics for this input. They repeat along its leading axes.
Shape statistics_shape(const Tensor& x, const std::string& per) {
  if (per == "element") return x.shape();
  return {per == "channel" && x.rank() > 0 && x.rank() != 2 ? x.shape()[-1] : 1};
}

/// Counts, means and sums of squared deviations, merged by Chan's formula so that a large mean costs no digits.
class Moments {
 public:
  explicit Moments(std::size_t groups) : means_(groups), squares_(groups) {}

  /// Value i belongs to group i % groups.
  Moments(const std::vector<float>& values, std::size_t groups) : Moments(groups) {
    if (values.empty()) fail("cannot take the mean of a sample that has no elements");
    count_ = static_cast<double>(values.size()) / static_cast<double>(groups);
    for (std::size_t group = 0; group < groups; ++group) {
      double total = 0;
      for (std::size_t i = group; i < values.size(); i += groups) total += values[i];
      const double mean = total / count_;
      double squares = 0;
      for (std::size_t i = group; i < values.size(); i += groups) squares += (values[i] - mean) * (values[i] - mean);
      means_[group] = mean;
      squares_[group] = squares;
    }
  }

  /// The count, the means and the squares in one row, for `merge`.
  Tensor packed() const {
    std::vector<double> row{count_};
    row.insert(row.end(), means_.begin(), means_.end());
    row.insert(row.end(), squares_.begin(), squares_.end());
    return {{std::ssize(row)}, row};
  }

  void merge(const double* row) {
    const double share = row[0] / (count_ + row[0]);
    for (std::size_t group = 0; group < means_.size(); ++group) {
      const double distance = row[1 + group] - means_[group];
      means_[group] += distance * share;
      squares_[group] += row[1 + means_.size() + group] + (distance * distance * count_ * share);
    }
    count_ += row[0];
  }

  std::vector<float> means() const { return {means_.begin(), means_.end()}; }

  /// 1 where nothing varies, so that such values are only centred.
  std::vector<float> deviations() const {
    std::vector<float> result(squares_.size());
    std::ranges::transform(squares_, result.begin(), [&](double squares) {
      const auto deviation = static_cast<float>(std::sqrt(squares / count_));
      return deviation == 0 ? 1 : deviation;
    });
    return result;
  }

 private:
  double count_ = 0;
  std::vector<double> means_;
  std::vector<double> squares_;
};

Tensor normalized(std::vector<float> values, const Shape& shape, const std::vector<float>& means,
                  const std::vector<float>& deviations) {
  for (std::size_t at = 0; at < values.size(); at += means.size()) {
    for (std::size_t i = 0; i < means.size(); ++i) values[at + i] = (values[at + i] - means[i]) / deviations[i];
  }
  return {shape, values};
}

void check_statistics_fit(const std::string& name, const std::string& per, const Tensor& x, const Shape& shape) {
  if (statistics_shape(x, per) != shape) {
    fail(name, " has statistics of shape ", shape, ", one for each ", per, ", but got a sample of shape ", x.shape());
  }
}

Transform fit_normalization(const std::string& name, const std::string& per, const Dataset& samples) {
  const Shape shape = statistics_shape(samples.get(0).x, per);
  // Workers sum each sample; merging those sums in order gives the same bits for any number of workers.
  const Dataset sums = samples.map([&](const Sample& sample) {
    check_statistics_fit(name, per, sample.x, shape);
    return Sample{.x = Moments(floats_of(sample.x), shape.size()).packed()};
  });
  Moments all(shape.size());
  for (const Sample& batch : sums.batch(64)) {
    for (std::int64_t row = 0; row < batch.x.shape()[0]; ++row) all.merge(batch.x[row].data<double>());
  }
  Statistics statistics{{"mean", Tensor(shape, all.means())}};
  if (name == "standardize") statistics["stddev"] = Tensor(shape, all.deviations());
  return normalization_from(name, per, statistics);
}

Transform sample_normalization(const std::string& name) {
  return fixed_transform(name, Effect::values, {{"per", "sample"}}, [divides = name == "standardize"](const Tensor& x) {
    std::vector<float> values = floats_of(x);
    const Moments own(values, 1);
    return normalized(std::move(values), x.shape(), own.means(), divides ? own.deviations() : std::vector<float>{1});
  });
}

void check_grouping(const std::string& name, const std::string& per) {
  check_choice(name + "'s per", per, {"channel", "element", "sample"});
}

Transform normalization(const std::string& name, const std::string& per) {
  check_grouping(name, per);
  if (per == "sample") return sample_normalization(name);
  return unfitted_transform(name,
                            [name, per](const Dataset& samples) { return fit_normalization(name, per, samples); });
}

}  // namespace

Transform normalization_from(const std::string& name, const std::string& per, const Statistics& statistics) {
  check_grouping(name, per);
  if (per == "sample") return sample_normalization(name);
  const Tensor mean = statistic(statistics, "mean", name);
  std::vector<float> deviations(mean.size(), 1);
  if (name == "standardize") {
    const Tensor stddev = statistic(statistics, "stddev", name);
    if (stddev.shape() != mean.shape())
      fail(name, "'s mean has the shape ", mean.shape(), ", but its stddev ", stddev.shape());
    deviations = floats_of(stddev);
    if (std::ranges::any_of(deviations, [](float value) { return value <= 0; }))
      fail(name, "'s stddev is not positive");
  }
  auto apply = [name, per, shape = mean.shape(), means = floats_of(mean), deviations](const Tensor& x) {
    check_statistics_fit(name, per, x, shape);
    return normalized(floats_of(x), x.shape(), means, deviations);
  };
  return fixed_transform(name, Effect::values, {{"per", per}}, std::move(apply), statistics);
}

}  // namespace oribi::detail

namespace oribi::augment {

Transform rescale(double scale) {
  if (!std::isfinite(scale)) detail::fail("rescale: the scale must be finite, but is ", scale);
  return detail::fixed_transform("rescale", detail::Effect::values, {{"scale", scale}}, [scale](const Tensor& x) {
    if (x.dtype() == DType::float64) return x * scale;
    std::vector<float> values = detail::floats_of(x);
    for (float& value : values) value *= static_cast<float>(scale);
    return Tensor(x.shape(), values);
  });
}

Transform center(const std::string& per) { return detail::normalization("center", per); }
Transform standardize(const std::string& per) { return detail::normalization("standardize", per); }

}  // namespace oribi::augment
