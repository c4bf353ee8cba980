#include "columns.hpp"

#include <array>

#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

constexpr std::array<detail::Column, 3> column_kinds{{{"x", &Sample::x, &Sample::more_x},
                                                      {"y", &Sample::y, &Sample::more_y},
                                                      {"weight", &Sample::weight, &Sample::more_weights}}};

std::vector<Tensor> first_and_more(const Tensor& first, std::vector<Tensor> more) {
  if (first.defined() || !more.empty()) more.insert(more.begin(), first);
  return more;
}

}  // namespace

std::vector<Tensor> Sample::inputs() const { return first_and_more(x, more_x); }
std::vector<Tensor> Sample::targets() const { return first_and_more(y, more_y); }

namespace detail {

Tensor Column::in(const Sample& sample) const {
  if (index == 0) return sample.*first;
  return index <= (sample.*more).size() ? (sample.*more)[index - 1] : Tensor();
}

std::string Column::name() const { return index == 0 ? kind : text(kind, '[', index, ']'); }

std::vector<Column> columns_of(const Sample& sample) {
  std::vector<Column> columns;
  for (Column column : column_kinds) {
    for (; column.index <= (sample.*column.more).size(); ++column.index) {
      if (column.in(sample).defined()) columns.push_back(column);
    }
  }
  return columns;
}

Sample sample_of(TensorList x, TensorList y, TensorList weights) {
  Sample sample;
  const std::array lists{x, y, weights};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (lists[i].empty()) continue;
    sample.*column_kinds[i].first = lists[i].front();
    (sample.*column_kinds[i].more).assign(lists[i].begin() + 1, lists[i].end());
  }
  return sample;
}

}  // namespace detail
}  // namespace oribi
