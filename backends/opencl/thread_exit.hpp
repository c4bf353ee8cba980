#pragma once

#include <memory>

#include "stream.hpp"

namespace oribi::opencl {

/// Makes the calling thread wait for this stream when it ends, or ends the program. A driver such as PoCL compiles a
/// kernel on a thread of its own once it is queued, and crashes if `exit` destroys the compiler's statics meanwhile.
void await_at_exit(const std::shared_ptr<Stream>& stream);

}  // namespace oribi::opencl
