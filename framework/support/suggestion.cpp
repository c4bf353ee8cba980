#include "oribi/detail/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

/// The letters to add, drop, change or swap with a neighbour.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string without_dashes(const std::string& name) {
  return name.substr(std::min(name.find_first_not_of('-'), name.size()));
}

}  // namespace

std::string suggestion(const std::string& misspelt, const std::vector<std::string>& names) {
  const std::string typed = without_dashes(misspelt);
  std::string nearest;
  std::size_t least = std::string::npos;
  for (const std::string& name : names) {
    const std::string bare = without_dashes(name);
    const bool has_same_start =
        std::min(typed.size(), bare.size()) > 2 && (bare.starts_with(typed) || typed.starts_with(bare));
    const std::size_t distance = edit_distance(typed, bare);
    if (distance >= least || (distance > typed.size() / 3 && !has_same_start)) continue;
    least = distance;
    nearest = name;
  }
  return nearest.empty() ? "" : text("; did you mean ", nearest, '?');
}

}  // namespace oribi::detail
