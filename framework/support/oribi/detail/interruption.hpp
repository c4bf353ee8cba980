// Lets a language that polls for Ctrl-C end a long call on its thread.
#pragma once

#include "oribi/detail/scoped_value.hpp"

namespace oribi::detail {

/// While one exists, `check_interruption` on its thread calls `check`, which may throw. Null turns that off.
struct InterruptionScope : ScopedValue<void (*)()> {
  explicit InterruptionScope(void (*check)());
};

bool is_interruptible();
/// For long loops, at places where an exception loses nothing.
void check_interruption();

}  // namespace oribi::detail
