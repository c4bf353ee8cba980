#pragma once

namespace oribi::detail {

/// Registers the preprocessing in oribi::augment, so that saved models that use it load.
void register_builtin_transforms();

}  // namespace oribi::detail
