#include "training/layer_state.hpp"

#include <algorithm>
#include <set>

#include "oribi/backend/random_bits.hpp"

namespace oribi::detail {
namespace {

void collect_variables(const LayerState& layer, const std::string& prefix, std::set<const LayerState*>& seen,
                       std::vector<FoundVariable>& found) {
  if (!seen.insert(&layer).second) return;
  for (const Variable& variable : layer.variables) {
    found.push_back({prefix + variable.name, &variable, layer.trainable && variable.kind == Variable::Kind::trainable});
  }
  for (const auto& part : layer.parts) collect_variables(*part, prefix + part->name + "/", seen, found);
}

}  // namespace

void LayerState::adopt(LayerState& part) {
  if (std::ranges::find(parts, part.shared_from_this()) == parts.end()) parts.push_back(part.shared_from_this());
}

std::uint64_t LayerState::fingerprint() const {
  std::uint64_t hash = trainable ? 1 : 2;
  for (const auto& part : parts) hash = backend::derive_key(hash, part->fingerprint());
  return hash;
}

std::vector<FoundVariable> find_variables(const LayerState& top) {
  std::set<const LayerState*> seen;
  std::vector<FoundVariable> found;
  collect_variables(top, "", seen, found);
  return found;
}

std::string snake_case(const std::string& class_name) {
  const auto is_upper = [&](std::size_t i) { return class_name[i] >= 'A' && class_name[i] <= 'Z'; };
  const auto is_lower = [&](std::size_t i) { return class_name[i] >= 'a' && class_name[i] <= 'z'; };
  std::string name;
  for (std::size_t i = 0; i < class_name.size(); ++i) {
    if (i > 0 && is_upper(i) && (is_lower(i - 1) || is_lower(i + 1))) name += '_';
    name += is_upper(i) ? static_cast<char>(class_name[i] - 'A' + 'a') : class_name[i];
  }
  return name;
}

}  // namespace oribi::detail
