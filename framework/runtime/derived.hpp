// What prediction computes from weights alone. It is the same for every batch size, so a model's plans share it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage.hpp"

namespace oribi::detail {

/// The results of one folded op, or a backend's packed copy of a weight.
struct Derived {
  std::vector<std::shared_ptr<Storage>> sources, results;
  std::function<void()> compute{};         ///< Of a folded op. Any plan that reads a packed copy can make it.
  std::optional<std::uint64_t> version{};  ///< Of the sources, when the results were computed.

  /// Versions only grow, so their sum tells of any change.
  std::uint64_t sources_version() const {
    std::uint64_t sum = 0;
    for (const auto& source : sources) sum += source->version;
    return sum;
  }
  bool is_stale() const { return version != sources_version(); }
  void mark_computed() {
    version = sources_version();
    for (const auto& result : results) ++result->version;
  }
};

/// By a key that tells what is computed from what. An entry lasts as long as a plan that uses it.
using DerivedCache = std::map<std::string, std::weak_ptr<Derived>>;

}  // namespace oribi::detail
