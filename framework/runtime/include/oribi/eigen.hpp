// Tensors on Eigen's memory, and Eigen matrices on a tensor's, without copies. oribi.hpp does not include this.
//
// Tensors are row-major, with one sample in each row. Eigen's matrices are column-major unless declared otherwise, so
// such a matrix is a batch only if each of its *columns* is a sample.
#pragma once

#include <Eigen/Core>
#include <string>
#include <type_traits>

#include "oribi/error.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

template <class T>
using RowMajorMatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowMajorMatrix = RowMajorMatrixOf<float>;

namespace detail {

template <class Matrix>
Tensor wrap_eigen(Matrix&& matrix, const Shape& shape) {
  using Type = std::remove_cvref_t<Matrix>;
  static_assert((Type::Flags & Eigen::DirectAccessBit) != 0, "an expression has no memory: assign it to a matrix");
  static_assert(std::is_lvalue_reference_v<Matrix> || !std::is_base_of_v<Eigen::PlainObjectBase<Type>, Type>,
                "a temporary matrix would be gone before the tensor is used");
  if ((matrix.innerSize() > 1 && matrix.innerStride() != 1) ||
      (matrix.outerSize() > 1 && matrix.outerStride() != matrix.innerSize())) {
    throw Error("this Eigen block has gaps between its values, and a tensor is dense: copy it to a matrix");
  }
  return Tensor::wrap(matrix.data(), shape);
}

/// For a const T, one that only reads.
template <class T, int order>
using TensorMap =
    Eigen::Map<std::conditional_t<std::is_const_v<T>,
                                  const Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, order>,
                                  Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, order>>>;

inline Eigen::Index row_length(const Tensor& tensor) {
  if (tensor.rank() == 0) throw Error("a scalar tensor has no rows to make a matrix of");
  return tensor.shape().erase(0).size();
}

}  // namespace detail

/// Shape (rows, columns) for a row-major matrix, and (size) for a vector. As with `Tensor::wrap`, the matrix must
/// outlive the tensor and not be resized.
template <class Matrix>
Tensor as_tensor(Matrix&& matrix) {
  using Type = std::remove_cvref_t<Matrix>;
  static_assert(Type::IsRowMajor || Type::IsVectorAtCompileTime,
                "this matrix is column-major: use RowMajorMatrix, or columns_as_tensor if its columns are the samples");
  const Shape shape = Type::IsVectorAtCompileTime ? Shape{matrix.size()} : Shape{matrix.rows(), matrix.cols()};
  return detail::wrap_eigen(std::forward<Matrix>(matrix), shape);
}

/// Shape (columns, rows) for a column-major matrix such as `Eigen::MatrixXf`: each column is a sample.
template <class Matrix>
Tensor columns_as_tensor(Matrix&& matrix) {
  static_assert(!std::remove_cvref_t<Matrix>::IsRowMajor, "this matrix is row-major: use as_tensor");
  const Shape shape{matrix.cols(), matrix.rows()};
  return detail::wrap_eigen(std::forward<Matrix>(matrix), shape);
}

/// A row for each entry of a CPU tensor's first axis. The tensor's memory must outlive the result. T is as for
/// `Tensor::data`.
template <class T = float>
detail::TensorMap<T, Eigen::RowMajor> as_matrix(const Tensor& tensor) {
  const Eigen::Index length = detail::row_length(tensor);
  return {tensor.data<T>(), tensor.shape()[0], length};
}

/// Likewise, but column-major, with a column for each entry.
template <class T = float>
detail::TensorMap<T, Eigen::ColMajor> as_columns(const Tensor& tensor) {
  const Eigen::Index length = detail::row_length(tensor);
  return {tensor.data<T>(), length, tensor.shape()[0]};
}

}  // namespace oribi
