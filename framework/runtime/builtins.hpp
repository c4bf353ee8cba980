// What the framework needs from the folders built on it. library/ defines these by explicit calls, because static
// archives drop objects that only register themselves.
#pragma once

#include "oribi/backend/abi.hpp"

namespace oribi::detail {

const backend::Table& cpu_backend();
/// Has that backend choose its instruction set without a look at ORIBI_CPU_TARGET, unless it has chosen.
void ignore_cpu_target_variable();

/// Registers the built-in layers and transforms, once.
void ensure_builtins();

}  // namespace oribi::detail
