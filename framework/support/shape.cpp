#include "oribi/shape.hpp"

#include <algorithm>
#include <ostream>

#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

int checked_rank(std::size_t rank) {
  if (rank > Shape::max_rank) detail::fail("a shape has at most ", Shape::max_rank, " axes, not ", rank);
  return static_cast<int>(rank);
}

}  // namespace

Shape::Shape(std::initializer_list<std::int64_t> dims) : rank_(checked_rank(dims.size())) {
  std::ranges::copy(dims, dims_.begin());
}

Shape::Shape(const std::vector<std::int64_t>& dims) : rank_(checked_rank(dims.size())) {
  std::ranges::copy(dims, dims_.begin());
}

std::int64_t Shape::size() const {
  constexpr std::int64_t most = std::int64_t{1} << 56;
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t length : *this) {
    if (length < 0) detail::fail("shape ", *this, " has a negative or unknown length");
    empty = empty || length == 0;
    if (static_cast<double>(count) * static_cast<double>(length) > most) detail::fail("shape ", *this, " is too large");
    count *= std::max<std::int64_t>(length, 1);
  }
  return empty ? 0 : count;
}

int Shape::index_of(int axis) const {
  if (axis < -rank_ || axis >= rank_) detail::fail("shape ", *this, " has no axis ", axis);
  return axis < 0 ? axis + rank_ : axis;
}

Shape Shape::insert(int axis, std::int64_t length) const {
  Shape longer = *this;
  longer.rank_ = checked_rank(rank_ + 1);
  if (axis < -longer.rank_ || axis > rank_) detail::fail("cannot add an axis ", axis, " to shape ", *this);
  const int place = longer.index_of(axis);
  std::copy(begin() + place, end(), longer.dims_.begin() + place + 1);
  longer.dims_[place] = length;
  return longer;
}

Shape Shape::erase(int axis) const {
  const int place = index_of(axis);
  Shape shorter = *this;
  std::copy(begin() + place + 1, end(), shorter.dims_.begin() + place);
  shorter.dims_[--shorter.rank_] = 0;
  return shorter;
}

std::string Shape::to_string() const {
  std::vector<std::string> lengths;
  for (const std::int64_t length : *this) lengths.push_back(length == any_size ? "None" : std::to_string(length));
  return "(" + detail::join(lengths) + ")";
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) { return stream << shape.to_string(); }

}  // namespace oribi
