#include "parts/class_targets.hpp"

#include <algorithm>

#include "command_line/arguments.hpp"
#include "oribi/detail/text.hpp"
#include "parts/model_facts.hpp"

namespace oribi::cli {
namespace {

/// The names of the model's classes after training on these.
std::vector<std::string> classes_for(const Model& model, const std::vector<std::string>& found, const char* what) {
  const std::vector<std::string>& known = model.class_names();
  const auto is_known = [&](const std::string& name) { return std::ranges::count(known, name) > 0; };
  const std::int64_t classes = std::max<std::int64_t>(model.output_shape()[-1], 2);
  if (std::ssize(known) == classes && std::ranges::all_of(found, is_known)) return known;
  if (std::ssize(found) != classes) {
    detail::fail("the model has ", classes, " classes", known.empty() ? "" : " (" + detail::join(known) + ")",
                 ", but there are ", found.size(), ' ', what, ": ", detail::join(found));
  }
  if (!known.empty()) {
    detail::notice(detail::text("the classes ", detail::join(known), " become ", detail::join(found)));
  }
  return found;
}

/// The target for each of the data's classes.
std::vector<Tensor> targets_for(const Model& model, const std::vector<std::string>& found,
                                const std::vector<std::string>& classes) {
  const std::int64_t units = model.output_shape()[-1];
  std::vector<Tensor> targets;
  for (const std::string& name : found) {
    const std::int64_t label = std::ranges::find(classes, name) - classes.begin();
    if (takes_class_numbers(loss_of(model, 0))) {
      targets.push_back(full({}, static_cast<double>(label), DType::int32));
    } else if (units == 1) {
      targets.push_back(full({1}, static_cast<double>(label)));
    } else {
      targets.push_back(zeros({units}));
      targets.back().data<float>()[label] = 1;
    }
  }
  return targets;
}

}  // namespace

void check_is_classifier(const Model& model, const std::string& flag) {
  if (model.output().size() == 1 && model.output_shape().rank() == 2) return;
  throw UsageError(
      detail::text(flag, " needs a model that gives one row of scores, but this one gives ", outputs_text(model)));
}

Dataset with_targets_for(const Model& model, const Dataset& data, const char* what) {
  const std::vector<std::string> classes = classes_for(model, data.class_names(), what);
  const auto relabel = [targets = targets_for(model, data.class_names(), classes)](Sample sample) {
    sample.y = targets[*sample.y.data<std::int32_t>()];
    return sample;
  };
  return data.map(relabel).with_class_names(classes);
}

}  // namespace oribi::cli
