#include "oribi/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "oribi/detail/printable.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {

bool Logs::contains(std::string_view name) const { return std::ranges::find(entries_, name, &Entry::first) != end(); }

double Logs::operator[](std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found != end()) return found->second;
  return detail::choose("result", std::string(name), std::map<std::string, double>(begin(), end()));
}

void Logs::set(std::string_view name, double value) {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found == end()) {
    entries_.emplace_back(name, value);
  } else {
    found->second = value;
  }
}

std::string Logs::to_string() const {
  std::vector<std::string> parts;
  for (const auto& [name, value] : entries_) {
    const bool fits_four_decimals = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e6);
    parts.push_back(detail::printable(name) + ": " +
                    (fits_four_decimals ? detail::fixed_text(value, 4) : detail::scientific_text(value, 3)));
  }
  return detail::join(parts, " - ");
}

std::ostream& operator<<(std::ostream& stream, const Logs& logs) { return stream << logs.to_string(); }

std::vector<double> History::operator[](std::string_view name) const {
  return detail::mapped(epochs, [&](const EpochReport& report) {
    return name == "learning_rate" ? report.learning_rate : report.logs[name];
  });
}

}  // namespace oribi
