#pragma once

#include <vector>

#include "oribi/backend/expression.hpp"

namespace oribi::backend::printer {

/// How an instruction's values differ among the elements of a pack.
enum class Lanes : std::uint8_t {
  aligned,  ///< One index for all, a multiple of the width.
  uniform,  ///< One value for all.
  ramp,     ///< Neighbouring indices, from such a multiple on: one access serves them.
  varying,
};

/// For each instruction. A pack lies along the positions of a row, or else across rows.
std::vector<Lanes> lanes_of(const Expression& expression, int width, bool packs_positions);

}  // namespace oribi::backend::printer
