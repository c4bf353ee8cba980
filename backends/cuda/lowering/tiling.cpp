#include "lowering/tiling.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace oribi::cuda {

void choose_tiling(Product& product, int multiprocessors) {
  const auto [m, n, k] = product.size();
  const auto tiles = [&](std::size_t tile) {
    return ceil_div(m, tile_shapes[tile].rows()) * ceil_div(n, tile_shapes[tile].columns());
  };
  const std::int64_t slices = ceil_div(k, slice_depth);
  const bool filter = product.conv.pass == Pass::grad_filter;
  if (n <= 32) {
    product.tile = tiles(0) >= 2 * multiprocessors ? 0 : 2;
  } else if (tiles(1) >= 2 * multiprocessors) {
    product.tile = 1;
  } else {
    product.tile = m <= 32 || (!filter && tiles(3) < multiprocessors) ? 4 : 3;
  }
  std::int64_t splits = 1;
  if (!product.pools() && (filter || slices >= 24))
    splits = std::clamp<std::int64_t>((filter ? 3 : 1) * multiprocessors / tiles(product.tile), 1,
                                      std::max<std::int64_t>(slices / 4, 1));
  if (const char* forced = std::getenv("X_TILING")) {
    long long s = 0;
    std::sscanf(forced, "%zu,%lld", &product.tile, &s);
    splits = s;
  }
  product.splits = ceil_div(slices, ceil_div(slices, splits));
}

}  // namespace oribi::cuda
