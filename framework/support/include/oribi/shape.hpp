#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <vector>

#include "oribi/export.h"

namespace oribi {

/// Stands for the batch size in the shapes of layers and models, like Keras's None.
inline constexpr std::int64_t any_size = -1;

/// The lengths of up to eight axes. Negative axis numbers count from the end.
class ORIBI_API Shape {
 public:
  static constexpr int max_rank = 8;

  Shape() = default;
  Shape(std::initializer_list<std::int64_t> dims);
  explicit Shape(const std::vector<std::int64_t>& dims);

  int rank() const { return rank_; }
  /// The number of elements: 1 for a scalar. Throws for a negative length or a product beyond 2^56.
  std::int64_t size() const;
  std::int64_t operator[](int axis) const { return dims_[index_of(axis)]; }
  std::int64_t& operator[](int axis) { return dims_[index_of(axis)]; }
  const std::int64_t* begin() const { return dims_.data(); }
  const std::int64_t* end() const { return dims_.data() + rank_; }

  /// A copy with one more axis, which becomes number `axis`.
  Shape insert(int axis, std::int64_t length) const;
  /// A copy without that axis.
  Shape erase(int axis) const;
  /// Such as "(None, 28, 28, 1)".
  std::string to_string() const;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  int index_of(int axis) const;

  std::array<std::int64_t, max_rank> dims_{};
  int rank_ = 0;
};

ORIBI_API std::ostream& operator<<(std::ostream& stream, const Shape& shape);

/// A height and a width; one number gives both.
struct Size2D {
  std::int64_t height;
  std::int64_t width;

  constexpr Size2D(std::int64_t both) : height(both), width(both) {}
  constexpr Size2D(std::int64_t rows, std::int64_t columns) : height(rows), width(columns) {}
  friend bool operator==(const Size2D&, const Size2D&) = default;
};

}  // namespace oribi
