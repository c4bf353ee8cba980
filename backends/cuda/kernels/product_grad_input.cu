#include "kernels/product.cuh"

template void oribi::cuda::launch_product_pass<oribi::cuda::Pass::grad_input>(const Product&, const Launch&);
