// A model's weights alone, in oribi's own file.
#include "layer_state.hpp"
#include "native_file.hpp"
#include "oribi/detail/weight_order.hpp"

namespace oribi::detail {
namespace {

/// Without a path, the tensor's name stands for it, less the number that made that unique.
StoredWeights stored_weight(const Config& variable, const Tensor& tensor) {
  std::string path = variable.get("path", variable["tensor"]).as_string();
  if (!variable.has("path") && path.find('.', path.rfind('/') + 1) != std::string::npos) path.resize(path.rfind('.'));
  const std::size_t slash = path.rfind('/');
  return {slash == std::string::npos ? "" : path.substr(0, slash), path.substr(slash + 1), {tensor.shape()}};
}

}  // namespace

void save_native_weights(const Model& model, const std::string& path) {
  NativeWriter writer;
  std::vector<Config> variables;
  for (const auto& [name, variable, is_trained] : find_variables(model.state())) {
    if (variable->kind == Variable::Kind::random_state) continue;
    variables.push_back({{"tensor", writer.add(name, variable->tensor)}, {"path", name}});
  }
  writer.save(path, weights_key,
              describe_meaning(model, writer.sink()).with("variables", Config::array(std::move(variables))));
}

void load_native_weights(Model& model, std::string_view bytes) {
  NativeFile file(bytes);
  const Config& description = file.description();
  std::vector<Config> names;
  std::vector<StoredWeights> stored;
  for (const Config& variable : description["variables"].items()) {
    const Tensor& tensor = file.tensor(variable["tensor"]);
    if (!is_floating(tensor.dtype())) continue;  // A seed.
    names.push_back(variable["tensor"]);
    stored.push_back(stored_weight(variable, tensor));
  }
  std::vector<std::vector<Tensor>> own;
  for (const Tensor& weight : model.weights()) own.push_back({weight});
  const std::vector<std::size_t> pairs = pair_weights(model, own, stored);
  for (std::size_t i = 0; i < own.size(); ++i) file.check_fits(own[i].front(), names[pairs[i]]);
  take_meaning(model,
               file.holds_model() ? description["model"]["config"].with("signature", description.get("signature", {}))
                                  : description,
               file.source());
  for (std::size_t i = 0; i < own.size(); ++i) file.fill(own[i].front(), names[pairs[i]]);
}

}  // namespace oribi::detail
