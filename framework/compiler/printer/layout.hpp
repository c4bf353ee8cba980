#pragma once

#include "oribi/backend/printer.hpp"

namespace oribi::backend::printer {

/// How threads share a domain. It goes by shapes alone, so a device always sums in the same order.
///
/// A thread takes packs of neighbouring elements: of several rows, or, where a row's elements lie side by side, of one.
/// A block has `slots` packs of rows, and `ways` threads for each, which take turns at the positions.
struct Layout {
  int width = 1;
  bool packs_positions = false;
  std::int64_t slots = 1, ways = 1;
  std::int64_t unrolled = 1;   ///< The packs that a thread takes in one round, so that their loads overlap.
  std::int64_t rounds = 1;     ///< Of all splits together.
  std::int64_t tiles = 1;      ///< Blocks along the rows,
  std::int64_t splits = 1;     ///< and along the length.
  bool spells_length = false;  ///< A short window's length is in the text, which turns its taps into constants.

  /// Long columns end with a thread for each row, since what follows them is a wait for all of the device.
  bool ends_narrow = false;

  Layout() = default;
  Layout(const Expression& expression, const Dialect& dialect);

 private:
  void share_neighbours(std::int64_t rows, std::int64_t steps, const Dialect& dialect);
  void share_columns(std::int64_t packs, std::int64_t length, bool reduces, const Dialect& dialect);
};

}  // namespace oribi::backend::printer
