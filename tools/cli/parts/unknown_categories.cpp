#include "parts/unknown_categories.hpp"

#include <algorithm>
#include <span>

#include "command_line/output.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/layers.hpp"

namespace oribi::cli {

void tell_of_unknown_categories(const Model& model, const std::vector<Tensor>& inputs) {
  const detail::ModelGraph& graph = detail::graph_of(model);
  for (const detail::ModelNode& node : graph.nodes) {
    const auto* lookup = dynamic_cast<const StringLookup*>(&*node.layer);
    const std::size_t input = lookup != nullptr ? node.inputs[0].node : inputs.size();
    if (input >= inputs.size() || inputs[input].dtype() != DType::string) continue;
    const detail::TextEncoder& encoder = *lookup;
    const auto is_unknown = [&](const std::string& value) { return !value.empty() && !encoder.knows(value); };
    const std::span values(inputs[input].data<const std::string>(), inputs[input].size());
    const auto first = std::ranges::find_if(values, is_unknown);
    if (first == values.end()) continue;
    detail::notice(detail::text(
        printable(graph.nodes[input].layer->name()), ": cells of the file that the model takes as unknown: ",
        std::ranges::count_if(values, is_unknown), ", such as \"", printable(detail::excerpt(*first)), '"'));
  }
}

}  // namespace oribi::cli
