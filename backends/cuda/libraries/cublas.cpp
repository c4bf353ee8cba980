#include "libraries/cublas.hpp"

#include <cublas_v2.h>

#include "libraries/diagnoses.hpp"
#include "libraries/loading.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {
namespace {

struct CublasApi {
  CublasApi() {
    const SharedLibrary library = load_cublas();
    library.bind("cublasCreate_v2", create);
    library.bind("cublasGetProperty", get_property);
    library.bind("cublasGetStatusString", status_text);
    library.bind("cublasSetStream_v2", set_stream);
    library.bind("cublasSetWorkspace_v2", set_workspace);
    library.bind("cublasGemmStridedBatchedEx_64", gemm);
  }

  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    const std::string message = std::string("cuBLAS failed: ") + status_text(status);
    if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
    throw std::runtime_error(message);
  }

  decltype(&cublasCreate_v2) create = nullptr;
  decltype(&cublasGetProperty) get_property = nullptr;
  decltype(&cublasGetStatusString) status_text = nullptr;
  decltype(&cublasSetStream_v2) set_stream = nullptr;
  decltype(&cublasSetWorkspace_v2) set_workspace = nullptr;
  decltype(&cublasGemmStridedBatchedEx_64) gemm = nullptr;
};

const CublasApi& cublas_api() {
  const auto& loaded = Loaded<CublasApi>::instance();
  if (loaded.get() == nullptr) throw std::runtime_error("this product needs cuBLAS, but " + loaded.problem());
  return *loaded.get();
}

cublasComputeType_t compute_type(Type type, Precision precision) {
  if (type == Type::float64) return CUBLAS_COMPUTE_64F;
  return precision == Precision::fp32 || type == Type::bfloat16 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32F_FAST_TF32;
}

}  // namespace

std::string CublasProvider::describe() {
  const CublasApi* api = Loaded<CublasApi>::instance().get();
  if (api == nullptr) return "no cuBLAS: " + Loaded<CublasApi>::instance().problem();
  std::string text = "cuBLAS ";
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    api->check(api->get_property(part, &number));
    text += (part == MAJOR_VERSION ? "" : ".") + std::to_string(number);
  }
  return text;
}

Kernel CublasProvider::matmul(ProgramBuilder& builder, const Node& node) {
  constexpr std::int64_t workspace_bytes = 4 << 20;
  const CublasApi& api = cublas_api();
  if (const std::scoped_lock lock(mutex_); handle_ == nullptr) api.check(api.create(&handle_));
  // Each call has a workspace of its own, which keeps results repeatable when branches run side by side.
  const BufferView workspace = builder.scratch(Type::uint8, workspace_bytes);
  const BufferView a = node.inputs[0];
  const BufferView b = node.inputs[1];
  const BufferView output = node.outputs[0];
  const auto layout = node.attributes.as<Matmul>();
  const std::int64_t batch = a.rank == 3 ? a.dims[0] : 1;
  const std::int64_t n = output.last_dim();
  const std::int64_t m = output.size() / batch / n;
  const std::int64_t k = a.size() / batch / m;
  const cublasComputeType_t compute = compute_type(a.type, builder.options().precision);

  return {"matmul[cuBLAS]",
          {a, b},
          {output, workspace},
          [=, this, &api](const Launch& launch) {
            static constexpr std::array<float, 2> floats{0, 1};
            static constexpr std::array<double, 2> doubles{0, 1};
            const bool wide = a.type == Type::float64;
            const auto scalar = [&](int value) {
              return wide ? static_cast<const void*>(&doubles[value]) : &floats[value];
            };
            const auto op = [](std::int64_t transposed) { return transposed != 0 ? CUBLAS_OP_T : CUBLAS_OP_N; };
            const auto type_of = [&](const BufferView& matrix) {
              if (matrix.type == Type::bfloat16) return CUDA_R_16BF;
              return wide ? CUDA_R_64F : CUDA_R_32F;
            };
            const std::scoped_lock lock(mutex_);
            api.check(api.set_stream(handle_, stream_of(launch)));
            api.check(api.set_workspace(handle_, launch.data<void>(workspace), workspace_bytes));
            // cuBLAS is column-major, so it computes the transposed product from the swapped operands.
            api.check(api.gemm(handle_, op(layout.transpose_b), op(layout.transpose_a), n, m, k, scalar(1),
                               launch.data<void>(b), type_of(b), b.last_dim(), k * n, launch.data<void>(a), type_of(a),
                               a.last_dim(), m * k, scalar(0), launch.data<void>(output), type_of(output), n, m * n,
                               batch, compute, CUBLAS_GEMM_DEFAULT));
          },
          flops_of(node)};
}

}  // namespace oribi::cuda
