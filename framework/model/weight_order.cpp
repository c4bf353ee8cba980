#include "oribi/detail/weight_order.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "layer_registry.hpp"
#include "layer_state.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

using Names = std::vector<std::string>;
using EntryNumbers = std::vector<std::size_t>;

/// A layer within the one that holds it. Only layers of one depth can change places while the model stays the same.
struct LayerPlace {
  const LayerState* holder = nullptr;  ///< Null where the file's order says little.
  std::int64_t depth = 0;
  const LayerState* layer = nullptr;
};

struct NamedEntry {
  Names path{};
  std::string weight{};
  std::vector<Shape> shapes{};
  std::vector<LayerPlace> places{};  ///< Of a model's entry, from the outermost in.

  std::string name() const { return join(path, "/"); }
};

Names with_parts_of(Names path, const std::string& name) {
  for (std::size_t begin = 0, end = 0; !name.empty() && end != std::string::npos; begin = end + 1) {
    end = name.find('/', begin);
    path.push_back(name.substr(begin, end - begin));
  }
  return path;
}

/// "dense" for "dense_12".
std::string without_number(const std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last != std::string::npos && last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : name;
}

/// The length of the longest way from each layer to an output, by which Keras orders a model's layers.
std::map<const LayerState*, std::int64_t> depths_in(const Model& model) {
  const std::vector<ModelNode>& nodes = graph_of(model).nodes;
  std::vector<std::int64_t> of_nodes(nodes.size());
  std::map<const LayerState*, std::int64_t> depths;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    std::int64_t& depth = depths[&nodes[i].layer->state()];
    depth = std::max(depth, of_nodes[i]);
    for (const NodeOutput input : nodes[i].inputs) of_nodes[input.node] = std::max(of_nodes[input.node], depth + 1);
  }
  return depths;
}

/// Where each of a model's weights lies, and the stems of the names that layers get by themselves.
class WeightPlaces {
 public:
  WeightPlaces(const Model& model, bool is_flat) : is_flat_(is_flat) {
    for (const std::string& type : registered_layer_types()) stems.insert(snake_case(type));
    visit(model.state(), &model, {});
  }

  std::map<const void*, NamedEntry> entries;
  std::set<std::string> stems{"functional", "model", "sequential"};

 private:
  void visit(const LayerState& layer, const Model* model, const NamedEntry& outer) {
    if (!seen_.insert(&layer).second) return;
    if (layer.name_is_numbered) stems.insert(without_number(layer.name));
    for (const Variable& variable : layer.variables) {
      entries[variable.tensor.impl().get()] = {outer.path, variable.name, {}, outer.places};
    }
    std::map<const LayerState*, const Model*> models;
    std::map<const LayerState*, std::int64_t> depths;
    if (model != nullptr) {
      depths = depths_in(*model);
      for (const AnyLayer& inner : model->layers()) {
        stems.insert(snake_case(inner->type()));
        models[&inner->state()] = dynamic_cast<const Model*>(&*inner);
      }
    }
    std::int64_t position = 0;
    for (const auto& part : layer.parts) {
      const LayerPlace place{&layer, depths.contains(part.get()) ? depths[part.get()] : --position, part.get()};
      visit(*part, models[part.get()], inside(outer, place));
    }
  }

  NamedEntry inside(NamedEntry outer, const LayerPlace& place) const {
    if (!is_flat_ || outer.places.empty()) {
      outer.places.push_back(place);
      return {with_parts_of(outer.path, place.layer->name), "", {}, outer.places};
    }
    const LayerPlace& top = outer.places.front();
    std::string name = place.layer->name;
    // Each model numbers its own layers, where Keras counts on.
    if (place.layer->name_is_numbered && top.layer->depth > 1) name = text(without_number(name), '_', seen_.size());
    return {with_parts_of(with_parts_of({}, top.layer->name), name), "", {}, {top, {nullptr, 0, place.layer}}};
  }

  bool is_flat_;
  std::set<const LayerState*> seen_;
};

class WeightPairing {
 public:
  WeightPairing(std::vector<NamedEntry> own, std::vector<NamedEntry> stored, std::set<std::string> stems)
      : own_(std::move(own)), stored_(std::move(stored)), stems_(std::move(stems)), pairs_(own_.size()) {
    std::ranges::set_intersection(given_names(own_), given_names(stored_), std::inserter(common_, common_.end()));
  }

  EntryNumbers pairs() {
    std::map<Names, std::pair<EntryNumbers, EntryNumbers>> groups;
    for (std::size_t i = 0; i < own_.size(); ++i) {
      groups[common_names(own_[i])].first.push_back(i);
      groups[common_names(stored_[i])].second.push_back(i);
    }
    for (const auto& [names, group] : groups) {
      const auto& [own, stored] = group;
      if (own.size() != stored.size() && !names.empty()) {
        fail("the model and the file have different weights under the name '", join(names, "/"), "'");
      }
      for (std::size_t i = 0; i < std::min(own.size(), stored.size()); ++i) pairs_[own[i]] = stored[i];
    }
    note_moves();
    for (const auto& [names, group] : groups) settle(group.first, 0);
    return pairs_;
  }

 private:
  bool is_automatic(const std::string& name) const { return stems_.contains(without_number(name)); }

  std::set<std::string> given_names(const std::vector<NamedEntry>& entries) const {
    std::set<std::string> names;
    for (const NamedEntry& entry : entries) {
      for (const std::string& name : entry.path) {
        if (!is_automatic(name)) names.insert(name);
      }
      if (!entry.weight.empty()) names.insert(entry.weight);
    }
    return names;
  }

  Names common_names(const NamedEntry& entry) const {
    Names names = with_parts_of(entry.path, entry.weight);
    std::erase_if(names, [&](const std::string& name) { return !common_.contains(name); });
    return names;
  }

  bool is_stranger(const NamedEntry& entry) const {
    return !entry.path.empty() && !is_automatic(entry.path.back()) && !common_.contains(entry.path.back());
  }

  /// Once names have moved some layers, the order of the others is in doubt.
  void note_moves() {
    std::map<const LayerState*, std::pair<const LayerState*, std::size_t>> latest;
    for (std::size_t i = 0; i < own_.size(); ++i) {
      if (pairs_[i] != i && (is_stranger(own_[i]) || is_stranger(stored_[pairs_[i]]))) {
        fail("the file has its layers in another order than the model, and nothing says that its '",
             stored_[pairs_[i]].name(), "' is the model's '", own_[i].name(), "'; give them the same name");
      }
      for (const LayerPlace& place : own_[i].places) {
        auto& [layer, stored] = latest[place.holder];
        if (place.holder != nullptr && layer != place.layer && pairs_[i] < stored) reordered_.insert(place.holder);
        std::tie(layer, stored) = std::pair(place.layer, pairs_[i]);
      }
    }
  }

  /// Finds those of these entries that lie side by side.
  void settle(const EntryNumbers& entries, std::size_t level) {
    std::map<std::int64_t, EntryNumbers> by_depth;
    for (const std::size_t i : entries) {
      if (level < own_[i].places.size()) by_depth[own_[i].places[level].depth].push_back(i);
    }
    for (const auto& [depth, alike] : by_depth) {
      const LayerPlace& first = own_[alike.front()].places[level];
      if (std::ranges::all_of(alike, [&](std::size_t i) { return own_[i].places[level].layer == first.layer; })) {
        settle(alike, level + 1);
      } else {
        if (reordered_.contains(first.holder)) check_shapes_differ(alike, level);
        settle_by_numbers(alike, first.holder == nullptr);
      }
    }
  }

  void check_shapes_differ(const EntryNumbers& entries, std::size_t level) const {
    std::map<std::string, std::size_t> first_with;
    for (const std::size_t i : entries) {
      std::string shapes;
      for (const Shape& shape : own_[i].shapes) shapes += text(shape);
      const NamedEntry& other = own_[first_with.try_emplace(shapes, i).first->second];
      if (other.places[level].layer == own_[i].places[level].layer) continue;
      fail("the file has its layers in another order than the model, and nothing tells '", other.name(), "' from '",
           own_[i].name(), "'; name them before saving and loading");
    }
  }

  /// Such as ("dense", 7, "dense_2"), which comes before ("dense", 8, "dense_10").
  std::vector<std::tuple<std::string, std::size_t, std::string>> numbers_of(const NamedEntry& entry) const {
    std::vector<std::tuple<std::string, std::size_t, std::string>> numbers;
    for (const std::string& name : entry.path) {
      if (is_automatic(name)) numbers.emplace_back(without_number(name), name.size(), name);
    }
    return numbers;
  }

  void settle_by_numbers(EntryNumbers own, bool may_be_frozen) {
    EntryNumbers stored;
    for (const std::size_t i : own) stored.push_back(pairs_[i]);
    std::ranges::stable_sort(own, {}, [&](std::size_t i) { return numbers_of(own_[i]); });
    std::ranges::stable_sort(stored, {}, [&](std::size_t i) { return numbers_of(stored_[i]); });
    bool order_fits = true;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const NamedEntry& ours = own_[own[i]];
      const NamedEntry& theirs = stored_[stored[i]];
      if (ours.shapes != theirs.shapes || theirs.path.empty() || !is_automatic(ours.path.back()) ||
          without_number(ours.path.back()) != without_number(theirs.path.back())) {
        return;
      }
      order_fits = order_fits && ours.shapes == stored_[pairs_[own[i]]].shapes;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::size_t& pair = pairs_[own[i]];
      if (order_fits && pair != stored[i]) {
        fail("the model's '", own_[own[i]].name(), "' is the file's '", stored_[pair].name(), "' by their order, and '",
             stored_[stored[i]].name(), "' by their numbers; give it the name of the right one",
             may_be_frozen ? ", or freeze the layers that were frozen when the file was saved" : "");
      }
      pair = stored[i];
    }
  }

  std::vector<NamedEntry> own_;
  std::vector<NamedEntry> stored_;
  std::set<std::string> stems_;
  std::set<std::string> common_;
  std::set<const LayerState*> reordered_;
  EntryNumbers pairs_;
};

}  // namespace

std::vector<std::size_t> pair_weights(const Model& model, const std::vector<std::vector<Tensor>>& own,
                                      const std::vector<StoredWeights>& stored, const PairingOptions& options) {
  if (own.size() != stored.size()) fail("it has ", stored.size(), " weights, but ", model.name(), " has ", own.size());
  const WeightPlaces places(model, options.has_flat_models);
  std::vector<NamedEntry> ours;
  std::vector<NamedEntry> theirs;
  for (std::size_t i = 0; i < own.size(); ++i) {
    NamedEntry& entry = ours.emplace_back(places.entries.at(own[i].front().impl().get()));
    for (const Tensor& weight : own[i]) entry.shapes.push_back(weight.shape());
    theirs.push_back({with_parts_of({}, stored[i].layer), stored[i].weight, stored[i].shapes});
  }
  return WeightPairing(std::move(ours), std::move(theirs), places.stems).pairs();
}

}  // namespace oribi::detail
