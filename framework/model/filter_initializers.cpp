// Initializers that are only for the kernels of convolutions.
#include <Eigen/Eigenvalues>
#include <cmath>

#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/initializers.hpp"
#include "oribi/ops.hpp"

namespace oribi::initializers {
namespace {

/// The mean products of each two values of a patch, on the host.
Tensor patch_moments(const Tensor& images, const Shape& kernel) {
  const NoGrad no_grad;
  const Tensor pixels = is_floating(images.dtype()) ? images : cast(images, DType::float32);
  const std::int64_t rows = images.shape()[1] - kernel[0] + 1;
  const std::int64_t columns = images.shape()[2] - kernel[1] + 1;
  std::vector<Tensor> taps;
  for (std::int64_t y = 0; y < kernel[0]; ++y) {
    for (std::int64_t x = 0; x < kernel[1]; ++x)
      taps.push_back(slice(slice(pixels, 1, y, y + rows), 2, x, x + columns));
  }
  // A sum for each picture, which keeps the sums short and the device full.
  const Tensor patches = reshape(concatenate(taps, -1), {images.shape()[0], rows * columns, -1});
  const Tensor sums = mean(matmul(transpose(patches, {0, 2, 1}), patches), 0);
  return cast(sums.to(Device()), DType::float64);
}

}  // namespace

Initializer Dirac(const Initializer& others) {
  return Initializer([others](const Shape& shape) {
    if (shape.rank() < 3) detail::fail("Dirac needs a convolution's kernel, not shape ", shape);
    std::int64_t middle = 0;
    for (int axis = 0; axis < shape.rank() - 2; ++axis) middle = (middle * shape[axis]) + ((shape[axis] - 1) / 2);
    const std::int64_t channels = shape[-2];
    const std::int64_t filters = shape[-1];
    std::vector<double> values = others(shape, DType::float64).values();
    for (std::int64_t i = 0; i < shape.size(); ++i) {
      if (i % filters < channels) values[i] = i / filters == (middle * channels) + (i % filters) ? 1 : 0;
    }
    return Tensor(shape, values);
  });
}

Initializer Whitening(const Tensor& images, double epsilon) {
  detail::checked_positive("Whitening: epsilon", epsilon);
  return Initializer([images, epsilon](const Shape& shape) {
    const Shape& given = images.shape();
    if (shape.rank() != 4 || given.rank() != 4 || given[0] == 0 || given[1] < shape[0] || given[2] < shape[1] ||
        given[3] != shape[2]) {
      detail::fail("Whitening: images of shape ", given, " have no patches for a kernel of shape ", shape);
    }
    const std::int64_t size = shape.erase(3).size();
    if (shape[3] > 2 * size)
      detail::fail("Whitening: a patch of ", size, " values gives up to ", 2 * size, " filters, not ", shape[3]);
    const std::vector<double> sums = patch_moments(images, shape).values();
    const Eigen::MatrixXd moments = Eigen::Map<const Eigen::MatrixXd>(sums.data(), size, size) /
                                    static_cast<double>((given[1] - shape[0] + 1) * (given[2] - shape[1] + 1));
    if (!moments.allFinite()) detail::fail("Whitening: the images are not all finite");
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(moments);
    std::vector<double> values(shape.size());
    for (std::int64_t i = 0; i < shape.size(); ++i) {
      const std::int64_t filter = i % shape[3];
      const std::int64_t axis = size - 1 - (filter % size);
      const double spread = std::sqrt(std::max(solver.eigenvalues()[axis], 0.0) + epsilon);
      values[i] = (filter < size ? 1 : -1) * solver.eigenvectors()(i / shape[3], axis) / spread;
    }
    return Tensor(shape, values);
  });
}

}  // namespace oribi::initializers
