// A model's weights alone, in oribi's own file.
#include "io/native_file.hpp"
#include "oribi/detail/text.hpp"
#include "training/layer_state.hpp"

namespace oribi::detail {

void save_native_weights(const Model& model, const std::string& path) {
  NativeWriter writer;
  std::vector<Config> names;
  for (const FoundVariable& found : find_variables(model.state())) {
    const Variable& variable = *found.variable;
    if (variable.kind != Variable::Kind::random_state) names.emplace_back(writer.add(found.path, variable.tensor));
  }
  writer.save(path, weights_key, Config::array(std::move(names)));
}

void load_native_weights(Model& model, std::string_view bytes) {
  NativeFile file(bytes);
  std::vector<Config> names;
  if (file.holds_model()) {
    // The other variables are seeds.
    for (const Config& variable : file.description()["variables"].items()) {
      if (is_floating(file.tensor(variable["tensor"]).dtype())) names.push_back(variable["tensor"]);
    }
  } else {
    names = file.description().items();
  }
  const std::vector<Tensor> weights = model.weights();
  if (names.size() != weights.size()) {
    fail("it has ", names.size(), " weights, but ", model.name(), " has ", weights.size());
  }
  for (std::size_t i = 0; i < names.size(); ++i) file.check_fits(weights[i], names[i]);
  for (std::size_t i = 0; i < names.size(); ++i) file.fill(weights[i], names[i]);
}

}  // namespace oribi::detail
