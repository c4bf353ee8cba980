#include "text/column_kinds.hpp"

#include "oribi/detail/cell_numbers.hpp"
#include "oribi/detail/names.hpp"

namespace oribi::detail {
namespace {

constexpr std::size_t most_grades = 20;
constexpr std::size_t most_words_for_gaps = 3;

}  // namespace

void ColumnTally::add(std::string_view cell) {
  if (is_missing_number(cell)) return;
  const bool is_number = cell_number(cell, '.') || cell_number(cell, ',');
  ++(is_number ? numbers_ : others_);
  std::set<std::string_view>& spellings = is_number ? number_spellings_ : other_spellings_;
  if (spellings.size() <= most_grades) spellings.insert(cell);
}

bool ColumnTally::holds_numbers() const {
  if (others_ > numbers_) return false;
  if (others_ < 3 || others_ * 50 < numbers_) return true;
  return number_spellings_.size() > most_grades && other_spellings_.size() <= most_words_for_gaps;
}

}  // namespace oribi::detail
