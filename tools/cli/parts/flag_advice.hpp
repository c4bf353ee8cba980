// The library's advice ends its messages, and names its options. The program's users need its flags.
#pragma once

#include <string>

#include "oribi/error.hpp"

namespace oribi::cli {

std::string with_flag_names(std::string message);

template <class Function>
auto with_flags_in_errors(const Function& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(with_flag_names(error.what()));
  }
}

/// From now on notices name flags too, and none is printed twice, though data may be opened more than once.
void put_flags_in_notices();

}  // namespace oribi::cli
