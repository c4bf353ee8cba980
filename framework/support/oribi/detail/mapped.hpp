#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

namespace oribi::detail {

/// What `function`, or a member, gives for each of the items. It is called in their order. The vector holds `T`, or by
/// default the results' own type.
template <class T = void, class Items, class Function>
auto mapped(const Items& items, Function function) {
  using Result = std::remove_cvref_t<std::invoke_result_t<Function&, decltype(*items.begin())>>;
  std::vector<std::conditional_t<std::is_void_v<T>, Result, T>> results;
  results.reserve(std::distance(items.begin(), items.end()));
  for (const auto& item : items) results.emplace_back(std::invoke(function, item));
  return results;
}

template <class Map>
std::vector<std::string> keys_in(const Map& map) {
  return mapped(map, &Map::value_type::first);
}

}  // namespace oribi::detail
