#include "layout.hpp"

#include <algorithm>
#include <bit>

namespace oribi::backend::printer {
namespace {

/// A round is a wait for memory. Adding up splits takes as long as this many.
constexpr std::int64_t few_rounds = 3;
constexpr std::int64_t few_terms = 16, blocks_of_large_device = 512;

std::int64_t power_of_two_for(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

/// Four values, or 16 bytes of bfloat16 once there are threads enough without; less if the totals need the shared
/// memory.
int width_for(const Expression& expression, std::int64_t run, const Dialect& dialect) {
  constexpr std::int64_t most_shared_bytes = 16384;
  std::int64_t total_bytes = 0;
  for (const Instruction& step : expression.code) total_bytes += step.code == Code::reduce ? size_of(step.type) : 0;
  int width = std::ranges::count(expression.operands, Type::bfloat16, &BufferView::type) > 0 &&
                      expression.domain.size() >= 1 << 22
                  ? 8
                  : 4;
  while (width > 1 && (run % width != 0 || width * total_bytes * dialect.lanes > most_shared_bytes)) width /= 2;
  return width;
}

/// For one element of the first pass.
std::int64_t loaded_bytes(const Expression& expression, const std::vector<int>& loop) {
  std::int64_t bytes = 0;
  for (const int number : loop) {
    const Instruction& step = expression.code[number];
    if (step.code == Code::load) bytes += size_of(expression.operands[step.detail].type);
  }
  return std::max<std::int64_t>(bytes, 1);
}

}  // namespace

Layout::Layout(const Expression& expression, const Dialect& dialect) {
  const Domain& domain = expression.domain;
  const std::vector<Expression::Pass> passes = expression.passes(false);
  const bool reduces = expression.has(Code::reduce);
  packs_positions = domain.inner == 1 && domain.length > 1;
  width = width_for(expression, packs_positions ? domain.length : domain.inner, dialect);
  const std::int64_t packs = domain.rows() / (packs_positions ? 1 : width);
  const std::int64_t steps = domain.length / (packs_positions ? width : 1);
  constexpr std::int64_t bytes_in_flight = 144;
  const std::int64_t most_unrolled =
      std::max<std::int64_t>(bytes_in_flight / (width * loaded_bytes(expression, passes[0].loop)), 1);
  // A long loop has no registers for many packs.
  const std::int64_t most_values = passes[0].loop.size() > 32 ? 16 : 32;
  unrolled = std::min({most_unrolled, most_values / std::max(width, 4), std::int64_t{reduces ? 8 : 4}});
  packs_positions ? share_neighbours(packs, steps, dialect) : share_columns(packs, steps, reduces, dialect);
  unrolled = std::min(unrolled, ceil_div(steps, ways));
  spells_length = ways == 1 && steps <= 64;
  if (spells_length) {
    for (unrolled = std::min({steps, most_unrolled + 2, std::int64_t{9}}); steps % unrolled != 0;) --unrolled;
  }
  tiles = ceil_div(packs, slots);
  rounds = ceil_div(steps, ways * unrolled);
  const bool goes_over_twice = passes.size() > 2 || (passes.size() == 2 && !passes[1].loop.empty());
  ends_narrow =
      reduces && !goes_over_twice && !packs_positions && width > 1 && slots * width <= dialect.lanes && ways > 1;
  if (spells_length || goes_over_twice || (reduces && rounds <= few_rounds)) return;
  // A small device splits a long sum as a large one does, or each thread's rounding errors would add up.
  const std::int64_t for_accuracy = std::min(rounds * unrolled / few_terms, blocks_of_large_device / tiles);
  const std::int64_t most_splits = std::max({4 * dialect.processors / tiles, for_accuracy, std::int64_t{1}});
  splits = reduces ? ceil_div(rounds, ceil_div(rounds, most_splits)) : rounds;
}

void Layout::share_neighbours(std::int64_t rows, std::int64_t steps, const Dialect& dialect) {
  // With few rows, each can have a whole block.
  const std::int64_t coalesced = std::min<std::int64_t>(steps, rows <= dialect.processors ? dialect.lanes : 32);
  ways = std::min(power_of_two_for(std::max(coalesced, ceil_div(steps, unrolled))), dialect.lanes);
  slots = dialect.lanes / ways;
}

void Layout::share_columns(std::int64_t packs, std::int64_t length, bool reduces, const Dialect& dialect) {
  slots = dialect.lanes;
  const std::int64_t enough_packs = dialect.processors * (length <= 64 ? 64 : 1024);
  if (length <= 9 || (reduces && packs >= enough_packs)) return;
  const auto share = [&](std::int64_t widest) {
    ways = std::min(dialect.lanes / ceil_div(packs, ceil_div(packs, std::min(widest, dialect.lanes))),
                    ceil_div(length, unrolled));
    slots = ceil_div(packs, ceil_div(packs, dialect.lanes / ways));
    return ceil_div(length, ways * unrolled);
  };
  const std::int64_t sector = std::max(8 / width, 2);
  if (reduces && share(16) > few_rounds && packs <= 4 * sector * dialect.processors && share(sector) <= few_rounds)
    return;
  // Narrow tiles leave fewer splits to add up, and wide ones read memory beyond the cache faster.
  const bool is_cached = packs * length <= 4096 * dialect.processors;
  share(reduces ? (is_cached ? 2 : 4) * std::min<std::int64_t>(sector, 4) : 32);
}

}  // namespace oribi::backend::printer
