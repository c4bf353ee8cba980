// Lets a language that polls for Ctrl-C end a long call on its thread.
#pragma once

namespace oribi::detail {

/// While one exists, `check_interruption` on its thread calls `check`, which may throw. Null turns that off.
class InterruptionScope {
 public:
  explicit InterruptionScope(void (*check)());
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

 private:
  void (*outer_)();
};

bool is_interruptible();
/// For long loops, at places where an exception loses nothing.
void check_interruption();

}  // namespace oribi::detail
