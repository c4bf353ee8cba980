// The check that oribi_set_interrupt_check gave for this thread.
#pragma once

#include <exception>

#include "calls.hpp"
#include "oribi/detail/interruption.hpp"

namespace oribi::c_api {

/// Gives ORIBI_INTERRUPTED. It is no oribi::Error, so that nothing on its way takes it for bad input.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// Asks the check, unless that was done a moment ago.
bool wants_interruption();
/// For one call: the check is due at once.
detail::InterruptionScope allow_interruption();

template <class Action>
oribi_status interruptible(const char* function, const Action& action) {
  return guarded(function, [&] {
    const detail::InterruptionScope scope = allow_interruption();
    action();
  });
}

}  // namespace oribi::c_api
