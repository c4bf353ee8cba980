#pragma once

#include "kernels/product.hpp"

namespace oribi::cuda {

/// Sets a product's tile and splits. It goes by rule, so a card always sums in the same order.
void choose_tiling(Product& product, int multiprocessors);

}  // namespace oribi::cuda
