#pragma once

#include "oribi/backend/abi.hpp"

namespace oribi::cpu {

/// The CPU backend. It has one device, whose memory is the host's.
const backend::Table& table();

}  // namespace oribi::cpu
