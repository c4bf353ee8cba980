#include "text/csv_labels.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "oribi/detail/cell_numbers.hpp"
#include "oribi/detail/names.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

/// A typing error, or a row of totals, would otherwise become a class unseen.
void tell_of_odd_labels(const LabelCounts& counts, std::vector<std::string>& notices) {
  constexpr std::int64_t rows_of_usual_class = 10;
  std::int64_t rows = 0;
  for (const auto& [label, count] : counts) rows += count;
  std::set<std::string> spellings;
  std::vector<std::string> odd;
  for (const auto& [label, count] : counts) {
    const bool is_respelled = !spellings.insert(ascii_lower(label.substr(0, label.find_last_not_of('.') + 1))).second;
    const bool is_lone = count == 1 && rows >= rows_of_usual_class * std::ssize(counts);
    if (!label.empty() && (is_respelled || is_lone)) odd.push_back(label);
  }
  if (odd.empty()) return;
  notices.push_back("these labels occur once or look like another, and are classes of their own: " +
                    excerpt(join(odd), 200));
}

LabelCounts with_spellings_joined(const LabelCounts& spellings, char decimal, std::vector<std::string>& notices) {
  std::map<std::string, std::vector<std::string>> groups;
  for (const auto& [label, count] : spellings) groups[label_key(label, decimal)].push_back(label);
  LabelCounts counts;
  std::vector<std::string> joined;
  for (const auto& [key, labels] : groups) {
    std::int64_t& count = counts[*std::ranges::min_element(labels, {}, &std::string::size)];
    for (const std::string& label : labels) count += spellings.at(label);
    if (labels.size() > 1) joined.push_back(join(labels, " = "));
  }
  if (!joined.empty())
    notices.push_back("labels that spell one number are one class: " + excerpt(join(joined, "; "), 200));
  return counts;
}

}  // namespace

std::string label_key(std::string_view label, char decimal) {
  std::string spelling(trimmed_name(label));
  if (cell_number(spelling, ',') && (decimal == ',' || !cell_number(spelling, '.'))) {
    std::ranges::replace(spelling, ',', '.');
  }
  return name_key(spelling);
}

std::vector<std::string> classes_among(const LabelCounts& spellings, char decimal, std::vector<std::string>& notices) {
  const LabelCounts counts = with_spellings_joined(spellings, decimal, notices);
  tell_of_odd_labels(counts, notices);
  std::vector<std::pair<std::optional<double>, std::string>> valued;
  valued.reserve(counts.size());
  for (const auto& [label, count] : counts) valued.emplace_back(cell_number(label, decimal), label);
  if (std::ranges::all_of(valued, [](const auto& entry) { return entry.first.has_value(); })) std::ranges::sort(valued);
  std::vector<std::string> classes;
  classes.reserve(valued.size());
  for (auto& [value, label] : valued) classes.push_back(std::move(label));
  return classes;
}

}  // namespace oribi::detail
