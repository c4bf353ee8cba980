// Multiplies two vectors in a kernel of its own, which is compiled at run time, and checks the result.
#include <iostream>
#include <oribi/oribi.hpp>

#include "support/plain.hpp"

using namespace oribi;

namespace {

constexpr const char* cuda_source = R"(
__global__ void multiply(const float* a, const float* b, float* product, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) product[i] = a[i] * b[i];
})";

constexpr const char* opencl_source = R"(
kernel void multiply(global const float* a, global const float* b, global float* product, int count) {
  const int i = get_global_id(0);
  if (i < count) product[i] = a[i] * b[i];
})";

Tensor multiply(const Tensor& a, const Tensor& b) {
  static const CustomKernel kernel("multiply", {.cuda = cuda_source, .opencl = opencl_source});
  const Tensor product = kernel({a, b}, {.grid = {(a.size() + 127) / 128}, .block = {128}, .scalars = {a.size()}});
  return custom_gradient(product, {a, b}, [=](const Tensor& upstream) {
    return std::vector{multiply(upstream, b), multiply(upstream, a)};
  });
}

void check(const std::string& what, const Tensor& actual, const Tensor& expected) {
  const double difference = max(abs(actual - expected)).item();
  std::cout << what << ": the largest difference from the CPU's is " << difference << '\n';
  if (difference != 0) throw Error("the kernel's result is wrong");
}

/// "auto" takes CUDA or the CPU, but an OpenCL device will do here too.
void leave_the_cpu() {
  if (settings().device != "auto" || !default_device().is_cpu()) return;
  for (const DeviceInfo& device : list_devices()) {
    if (device.name.starts_with("opencl")) return configure({.device = "opencl"});
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_plain(argc, argv, [] {
    leave_the_cpu();
    std::cout << "Multiplying 400 pairs on " + default_device().description() + '\n';
    Random random(0);
    const Tensor a = random.normal_tensor({400}).set_requires_grad();
    const Tensor b = random.normal_tensor({400});
    check("Product", multiply(a, b), a * b);

    const Graph step = trace([](const auto& x) { return gradients(sum(multiply(x[0], x[1])), {x[0]}); }, {a, b});
    check("Gradient, replayed", step({a, b}).front(), b);
    std::cout << "OK\n";
  });
}
