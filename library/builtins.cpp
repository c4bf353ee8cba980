#include "core/builtins.hpp"

#include "oribi/cpu/table.hpp"

namespace oribi::detail {

const backend::Table& cpu_backend() { return cpu::table(); }

void ensure_builtins() {}

}  // namespace oribi::detail
