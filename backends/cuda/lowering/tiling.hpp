#pragma once

#include "kernels/product.hpp"

namespace oribi::cuda {

/// Sets a product's method and how it is cut up. It goes by rule, so a card always sums in the same order.
void choose_tiling(Product& product, const Hardware& card);

}  // namespace oribi::cuda
