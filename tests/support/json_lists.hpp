// The lists in recorded JSON.
#pragma once

#include <string>
#include <vector>

#include "oribi/config.hpp"

namespace oribi::testing {

inline std::vector<std::string> strings_in(const Config& list) {
  std::vector<std::string> texts;
  for (const Config& item : list.items()) texts.push_back(item.as_string());
  return texts;
}

inline std::vector<double> numbers_in(const Config& list) {
  std::vector<double> numbers;
  for (const Config& item : list.items()) numbers.push_back(item.as_number());
  return numbers;
}

}  // namespace oribi::testing
