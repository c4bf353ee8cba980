// What gives weights their meaning, and so goes into every file that holds them: the signature and the vocabularies.
#pragma once

#include <functional>
#include <string>

#include "oribi/export.h"
#include "oribi/model.hpp"

namespace oribi::detail {

/// Stores a tensor under a name like the one it is given, and returns that.
using TensorSink = std::function<std::string(const std::string& name, const Tensor& tensor)>;
using TensorSource = std::function<Tensor(const std::string& name)>;

/// Null for a model that has never met any data.
Config describe_signature(const Model& model, const TensorSink& add);
/// That, with the names of the inputs and the layers that have vocabularies.
ORIBI_API Config describe_meaning(const Model& model, const TensorSink& add);
/// What the description lacks stays as it is. If this throws, nothing has changed.
ORIBI_API void take_meaning(Model& model, const Config& meaning, const TensorSource& find);
/// For weights from a file that has no signature.
ORIBI_API void tell_of_kept_signature(const Model& model);

}  // namespace oribi::detail
