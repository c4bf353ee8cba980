#include "kernels/product.cuh"

template void oribi::cuda::launch_product_pass<oribi::cuda::Pass::forward>(const Product&, const Launch&);
