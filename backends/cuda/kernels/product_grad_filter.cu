#include "kernels/product.cuh"

template void oribi::cuda::launch_product_pass<oribi::cuda::Pass::grad_filter>(const Product&, const Launch&);
