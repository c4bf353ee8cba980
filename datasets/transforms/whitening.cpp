// ZCA whitening. Work is cut into fixed pieces and Eigen sees only its own aligned memory, so that neither the number
// of threads nor an address changes a bit of the result.
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "images/pixels.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/text.hpp"
#include "support/parallel.hpp"
#include "transforms/rule.hpp"

namespace oribi::detail {
namespace {

constexpr std::int64_t most_whitened_elements = 8192;

/// Adds a * transpose(a) to the lower triangle of `sum`, and to some of the rest.
void add_gram(const Eigen::MatrixXf& a, Eigen::MatrixXf& sum) {
  constexpr Eigen::Index panel = 192;
  const Eigen::Index size = a.rows();
  run_tasks((size + panel - 1) / panel, [&](std::int64_t task) {
    const Eigen::Index first = task * panel;
    const Eigen::Index width = std::min(panel, size - first);
    sum.block(first, first, size - first, width).noalias() +=
        a.bottomRows(size - first) * a.middleRows(first, width).transpose();
  });
}

/// The lower triangle, from samples that are centred and float32.
Eigen::MatrixXf covariance_of(const Dataset& centred, Eigen::Index size) {
  Eigen::MatrixXf sum = Eigen::MatrixXf::Zero(size, size);
  for (const Sample& batch : centred.batch(1024)) {
    add_gram(Eigen::Map<const Eigen::MatrixXf>(batch.x.data<float>(), size, batch.x.shape()[0]), sum);
  }
  sum /= static_cast<float>(centred.size());
  return sum;
}

/// (covariance + epsilon * mean variance) to the power of -1/2.
Tensor whitening_matrix(const Eigen::MatrixXf& covariance, double epsilon) {
  const Eigen::Index size = covariance.rows();
  const float mean_variance = covariance.trace() / static_cast<float>(size);
  if (!std::isfinite(mean_variance) || mean_variance <= 0) {
    fail("zca_whiten needs samples that differ and are finite, but their mean variance is ", mean_variance);
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(covariance);
  if (solver.info() != Eigen::Success) fail("zca_whiten: the eigenvalues of the covariance do not converge");
  Eigen::MatrixXf root = solver.eigenvectors();
  for (Eigen::Index i = 0; i < size; ++i) {
    const double variance = std::max(solver.eigenvalues()[i], 0.0F) + (epsilon * mean_variance);
    root.col(i) *= static_cast<float>(std::pow(variance, -0.25));
  }
  Eigen::MatrixXf lower = Eigen::MatrixXf::Zero(size, size);
  add_gram(root, lower);
  Tensor matrix = empty({size, size});
  Eigen::Map<Eigen::MatrixXf>(matrix.data<float>(), size, size) = lower.selfadjointView<Eigen::Lower>();
  return matrix;
}

Dataset subset_of(const Dataset& samples, std::int64_t most) {
  if (samples.size() <= most) return samples;
  // A fixed stride could fall in step with interleaved classes.
  std::vector<std::int64_t> indices = Random(0).permutation(samples.size());
  indices.resize(most);
  return samples.select(std::move(indices));
}

Transform fit_whitening(const Dataset& samples, const augment::WhiteningOptions& options) {
  const Shape shape = samples.get(0).x.shape();
  if (shape.size() > most_whitened_elements) {
    fail("zca_whiten takes at most ", most_whitened_elements, " elements, but samples of shape ", shape, " have ",
         shape.size(), "; resize them first");
  }
  const Dataset centred = subset_of(samples, options.max_samples).augment({augment::center("element")});
  Statistics statistics = centred.transforms().back().rule().statistics();
  statistics["whitening"] = whitening_matrix(covariance_of(centred, shape.size()), options.epsilon);
  return whitening_from(statistics);
}

}  // namespace

Transform whitening_from(const Statistics& statistics) {
  const Tensor mean = statistic(statistics, "mean", "zca_whiten");
  const Tensor saved = statistic(statistics, "whitening", "zca_whiten");
  const std::int64_t size = mean.size();
  if (size == 0 || saved.shape() != Shape{size, size}) {
    fail("zca_whiten's matrix of shape ", saved.shape(), " does not fit its mean of shape ", mean.shape());
  }
  const auto matrix =
      std::make_shared<const Eigen::MatrixXf>(Eigen::Map<Eigen::MatrixXf>(saved.data<float>(), size, size));
  auto apply = [mean, matrix, size](const Tensor& x) {
    if (x.shape() != mean.shape())
      fail("zca_whiten was fitted to samples of shape ", mean.shape(), ", but got ", x.shape());
    Eigen::VectorXf centred(size);
    read_floats(x, 0, size, centred.data());
    centred -= Eigen::Map<const Eigen::VectorXf>(mean.data<float>(), size);
    // Reading the matrix is the whole cost, and symmetry halves it.
    const Eigen::VectorXf white = matrix->selfadjointView<Eigen::Lower>() * centred;
    Tensor result = empty(x.shape());
    write_floats(white.data(), 0, size, result);
    return result;
  };
  return fixed_transform("zca_whiten", Effect::values, Config::object(), std::move(apply), statistics);
}

}  // namespace oribi::detail

namespace oribi::augment {

Transform zca_whiten(const WhiteningOptions& options) {
  detail::check_between("zca_whiten: epsilon", options.epsilon, 1e-6, 1000);
  if (options.max_samples < 2) detail::fail("zca_whiten: max_samples must be at least 2, but is ", options.max_samples);
  return detail::unfitted_transform(
      "zca_whiten", [options](const Dataset& samples) { return detail::fit_whitening(samples, options); });
}

}  // namespace oribi::augment
