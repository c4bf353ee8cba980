#pragma once

#include "oribi/backend/abi.hpp"

namespace oribi::cpu {

/// The CPU backend. It has one device, whose memory is the host's.
const backend::Table& table();

/// Makes it overlook ORIBI_CPU_TARGET.
void ignore_target_variable();

}  // namespace oribi::cpu
