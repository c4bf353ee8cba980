#include "weights/layouts.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "oribi/detail/model_access.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

using NamedArrays = std::vector<std::pair<std::string, Tensor>>;

void match_layer(const WeightTree& layer, const std::vector<Tensor>& weights, const NamedArrays& stored,
                 std::vector<WeightMatch>& matches) {
  if (weights.size() != stored.size()) {
    fail(layer.name, " has ", weights.size(), " weights, but the file holds ", stored.size(), " for it");
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto& [name, array] = stored[i];
    if (array.shape() != weights[i].shape()) {
      fail("weight ", i, " of ", layer.name, " has shape ", weights[i].shape(), ", but '", name, "' in the file has ",
           array.shape());
    }
    matches.push_back({weights[i], array, name});
  }
}

/// Orders "dense_2" before "dense_10".
bool counts_before(const std::string& a, const std::string& b) {
  const auto key = [](std::string_view name) {
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    return std::tuple(name.substr(0, stem), name.size(), name);
  };
  return key(a) < key(b);
}

/// The groups that lead to weights.
struct Folder {
  std::vector<std::pair<std::string, Folder>> entries;  ///< By name, once `sort` has run.
  std::string path;
  Tensor array;

  explicit Folder(const std::map<std::string, Tensor>& arrays) {
    std::map<std::string, Tensor> by_slashes;
    for (const auto& [written, stored] : arrays) {
      const std::string name = with_slashes(written);
      if (name.ends_with("/vars/idf_weights")) continue;  // They belong to a vocabulary.
      if (std::ranges::count(name, '/') > 128) fail("the path of a weight has more than 128 parts, which is the limit");
      by_slashes[name] = stored;
    }
    for (const auto& [name, stored] : by_slashes) {
      Folder* folder = this;
      for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
        end = name.find('/', begin);
        const std::string part = name.substr(begin, end - begin);
        if (folder->entries.empty() || folder->entries.back().first != part)
          folder->entries.emplace_back(part, Folder());
        folder = &folder->entries.back().second;
      }
      folder->path = name;
      folder->array = stored;
    }
    sort();
  }

  const Folder* find(std::string_view name) const {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.first == name; });
    return found == entries.end() ? nullptr : &found->second;
  }

  /// A layer's own weights, and then those of the layers that are its attributes.
  void collect(NamedArrays& arrays) const {
    if (array.defined()) arrays.emplace_back(path, array);
    if (const Folder* own = find("vars")) own->collect(arrays);
    for (const auto& [name, folder] : entries) {
      if (name != "vars") folder.collect(arrays);
    }
  }

 private:
  Folder() = default;

  void sort() {
    std::ranges::sort(entries, [](const auto& a, const auto& b) { return counts_before(a.first, b.first); });
    for (auto& [name, folder] : entries) folder.sort();
  }
};

/// The same for the class "Conv2D" and the group "conv2d_3", however a version of Keras splits the words.
std::string class_key(std::string_view name) {
  const std::size_t stem = name.find_last_not_of("0123456789");
  if (stem != std::string_view::npos && name[stem] == '_') name = name.substr(0, stem);
  std::string key;
  for (const char c : name) {
    if (c != '_') key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return key;
}

/// Groups are named by class and numbered. Versions differ in what they count, so only the order is relied on.
class MatcherByClass {
 public:
  void match(const WeightTree& layer, const Folder& folder) {
    if (layer.is_model) return match_model(layer, folder);
    NamedArrays stored;
    folder.collect(stored);
    const bool has_inner_layers = folder.entries.size() > 1 || folder.find("vars") == nullptr;
    match_layer(layer, has_inner_layers ? layer.in_order_made : layer.weights, stored, matches);
    for (const Tensor& weight : layer.weights) seen_.insert(weight.impl().get());
  }

  std::vector<WeightMatch> matches;

 private:
  void match_model(const WeightTree& model, const Folder& folder) {
    std::multimap<std::string, const std::pair<std::string, Folder>*> unused;
    for (const char* name : {"layers", "_layer_checkpoint_dependencies", "_layers"}) {
      const Folder* layers = folder.find(name);
      if (layers == nullptr) continue;
      for (const auto& entry : layers->entries) unused.emplace(class_key(entry.first), &entry);
    }
    for (const WeightTree& layer : model.layers) {
      // A shared layer is stored only where it first occurs.
      const auto is_seen = [&](const Tensor& weight) { return seen_.contains(weight.impl().get()); };
      if (std::ranges::all_of(all_weights(layer), is_seen)) continue;
      const std::string key = class_key(layer.keras_class);
      const auto found = unused.lower_bound(key);
      if (found == unused.end() || found->first != key) {
        fail("the file holds no weights for ", layer.name, " (", layer.keras_class, ")");
      }
      match(layer, found->second->second);
      unused.erase(found);
    }
    if (!unused.empty()) {
      fail("the file holds weights for a layer '", unused.begin()->second->first, "' that ", model.name,
           " does not have");
    }
    if (folder.find("vars") != nullptr) fail("the file holds weights of ", model.name, " itself, beside its layers'");
  }

  std::set<const void*> seen_;
};

/// A long list is split over the attributes NAME0, NAME1...
std::vector<std::string> list_attribute(const Hdf5Contents& file, const std::string& group, const std::string& name) {
  const auto found = file.groups.find(group);
  if (found == file.groups.end()) fail("the HDF5 group '", group, "' is missing");
  const Hdf5Contents::Attributes& attributes = found->second;
  if (attributes.contains(name)) return attributes.at(name);
  std::vector<std::string> list;
  for (int part = 0; attributes.contains(text(name, part)); ++part) {
    const std::vector<std::string>& more = attributes.at(text(name, part));
    list.insert(list.end(), more.begin(), more.end());
  }
  return list;
}

NamedArrays listed_arrays(const Hdf5Contents& file, const std::string& group) {
  NamedArrays arrays;
  for (const std::string& name : list_attribute(file, group, "weight_names")) {
    const auto found = file.arrays.find(text(group, '/', name));
    if (found == file.arrays.end()) fail("the weight '", group, '/', name, "' is missing, or does not hold numbers");
    arrays.emplace_back(name, found->second);
  }
  return arrays;
}

struct SplitWeights {
  std::vector<Tensor> trained;
  std::vector<Tensor> others;

  std::vector<Tensor> joined() const {
    std::vector<Tensor> all = trained;
    all.insert(all.end(), others.begin(), others.end());
    return without_repeats(all);
  }
};

/// As Keras's `trainable_weights` and `non_trainable_weights`.
SplitWeights split_weights(const WeightTree& layer, bool is_keras_2) {
  const auto learned = layer.weights.begin() + static_cast<std::ptrdiff_t>(layer.learned_count);
  SplitWeights split{{layer.weights.begin(), learned}, {learned, layer.weights.end()}};
  for (const WeightTree& inner : layer.layers) {
    const SplitWeights part = split_weights(inner, is_keras_2);
    split.trained.insert(split.trained.end(), part.trained.begin(), part.trained.end());
    split.others.insert(split.others.end(), part.others.begin(), part.others.end());
  }
  if (layer.trainable) return split;
  return {{}, is_keras_2 || !layer.is_model ? split.joined() : all_weights(layer)};
}

/// The layers that have weights count in order, whatever their names.
std::vector<WeightMatch> match_by_order(const WeightTree& model, const Hdf5Contents& file, const std::string& root) {
  const std::string prefix = root.empty() ? root : root + '/';
  const std::string version = text_attribute(file, root, "keras_version");
  if (version.starts_with("1.")) fail("they are Keras 1 weights, whose kernels mean something else");
  if (text_attribute(file, root, "backend") == "theano") {
    fail(
        "it was saved with backend=\"theano\", whose kernels are flipped; load it in Keras 2 on TensorFlow and save it "
        "again");
  }
  std::vector<NamedArrays> stored;
  std::set<std::string> names;
  for (const std::string& name : list_attribute(file, root, "layer_names")) {
    if (!names.insert(name).second) fail("the file lists the layer '", name, "' twice");
    if (stored.emplace_back(listed_arrays(file, prefix + name)).empty()) stored.pop_back();
  }
  const std::string own = prefix + "top_level_model_weights";
  if (file.groups.contains(own) && !listed_arrays(file, own).empty()) {
    fail("the file holds weights of ", model.name, " itself, beside its layers'");
  }
  std::vector<const WeightTree*> layers;
  for (const WeightTree& layer : model.layers) {
    if (!all_weights(layer).empty()) layers.push_back(&layer);
  }
  if (layers.size() != stored.size()) {
    fail(model.name, " has ", layers.size(), " layers with weights, but the file has ", stored.size());
  }
  std::vector<WeightMatch> matches;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    match_layer(*layers[i], split_weights(*layers[i], !version.starts_with("3.")).joined(), stored[i], matches);
  }
  return matches;
}

void lay_out(const WeightTree& layer, const std::string& prefix, std::set<const void*>& seen,
             std::map<std::string, Tensor>& arrays) {
  for (std::size_t i = 0; i < layer.weights.size(); ++i) {
    if (seen.insert(layer.weights[i].impl().get()).second) arrays[text(prefix, "vars/", i)] = layer.weights[i];
  }
  if (layer.idf_weights.defined()) {
    for (const char* owner : {"", "_lookup_layer/"})
      arrays[text(prefix, owner, "vars/idf_weights")] = layer.idf_weights;
  }
  GroupNames groups;
  for (const WeightTree& inner : layer.layers) lay_out(inner, prefix + groups.next(inner.keras_class), seen, arrays);
}

}  // namespace

std::string GroupNames::next(const std::string& keras_class) {
  const std::string stem = oribi::detail::snake_case(keras_class);
  const int number = counts_[stem]++;
  return text("layers/", stem, number == 0 ? "" : text('_', number), '/');
}

std::string with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string text_attribute(const Hdf5Contents& file, const std::string& group, const std::string& name) {
  const Hdf5Contents::Attributes& attributes = file.groups.at(group);
  const auto found = attributes.find(name);
  return found == attributes.end() || found->second.empty() ? "" : found->second.front();
}

std::vector<WeightMatch> match_weights(const WeightTree& model, const Hdf5Contents& file) {
  for (const char* root : {"", "model_weights"}) {
    const auto group = file.groups.find(root);
    if (group != file.groups.end() &&
        (group->second.contains("layer_names") || group->second.contains("layer_names0"))) {
      return match_by_order(model, file, root);
    }
  }
  MatcherByClass matcher;
  matcher.match(model, Folder(file.arrays));
  return std::move(matcher.matches);
}

std::vector<Tensor> stored_optimizer_variables(const Hdf5Contents& file) {
  NamedArrays stored;
  const Folder root(file.arrays);
  if (file.groups.contains("optimizer_weights")) {
    stored = listed_arrays(file, "optimizer_weights");
  } else if (const Folder* optimizer = root.find("optimizer")) {
    if (const Folder* wrapped = optimizer->find("inner_optimizer")) optimizer = wrapped;
    if (const Folder* variables = optimizer->find("vars")) variables->collect(stored);
  }
  std::vector<Tensor> variables;
  for (const auto& [name, array] : stored) variables.push_back(array);
  return variables;
}

std::map<std::string, Tensor> lay_out_weights(const WeightTree& model) {
  std::set<const void*> seen;
  std::map<std::string, Tensor> arrays;
  lay_out(model, "", seen, arrays);
  return arrays;
}

}  // namespace oribi::keras::detail
