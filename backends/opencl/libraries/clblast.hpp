// CLBlast, loaded at run time through its C API.
#pragma once

#include "libraries/opencl.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::opencl {

/// Loads it if need be. It can be used if the severity is ok.
const Finding& clblast_finding();

/// For a node of Op::matmul.
Kernel clblast_product(const Node& node);

}  // namespace oribi::opencl
