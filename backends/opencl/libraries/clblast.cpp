#include "libraries/clblast.hpp"

#include <filesystem>
#include <limits>
#include <stdexcept>

#include "oribi/backend/ops.hpp"
#include "oribi/backend/shared_library.hpp"
#include "stream.hpp"

namespace oribi::opencl {
namespace {

using std::size_t;

/// As clblast_c.h declares them. Its enumerations are ints.
template <class F>
struct Gemm {
  int (*workspace_size)(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k, size_t a_offset,
                        size_t a_step, size_t b_offset, size_t b_step, size_t c_offset, size_t c_step,
                        cl_command_queue* queue, size_t* bytes) = nullptr;
  int (*multiply)(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k, F alpha, cl_mem a,
                  size_t a_offset, size_t a_step, cl_mem b, size_t b_offset, size_t b_step, F beta, cl_mem c,
                  size_t c_offset, size_t c_step, cl_command_queue* queue, cl_event* done, cl_mem workspace) = nullptr;
};

/// It has no call for its version, but on Linux its file is named after it.
std::string version_in_name(const std::string& path) {
  std::error_code ignored;
  const std::u8string name =
      std::filesystem::canonical(std::u8string(path.begin(), path.end()), ignored).filename().u8string();
  const size_t suffix = name.find(u8".so.");
  return suffix == std::u8string::npos ? "" : std::string(name.begin() + suffix + 4, name.end());
}

struct Clblast {
  Gemm<float> single;
  Gemm<double> wide;
  Finding finding{.subject = "CLBlast"};

  Clblast() {
    try {
      const SharedLibrary library({library_name("libclblast.so.1", "clblast.dll")});
      finding.path = library.path();
      finding.version = version_in_name(library.path());
      library.bind("CLBlastSGemmTempBufferSize", single.workspace_size);
      library.bind("CLBlastSgemmWithTempBuffer", single.multiply);
      library.bind("CLBlastDGemmTempBufferSize", wide.workspace_size);
      library.bind("CLBlastDgemmWithTempBuffer", wide.multiply);
    } catch (const std::runtime_error& error) {
      finding.severity = Severity::note;
      finding.cause = std::string("large products run on oribi's own kernel, because CLBlast cannot be loaded (") +
                      error.what() + ")";
      finding.fix = "to use it, install CLBlast 1.5 or later (on Debian and Ubuntu, libclblast1)";
    }
  }
};

const Clblast& clblast() {
  static const Clblast& loaded = *new Clblast;
  return loaded;
}

struct Matrices {
  BufferView a, b, c;
  Matmul layout;
};

template <class F>
void multiply_matrices(const Gemm<F>& gemm, const Matrices& product, const Launch& launch) {
  constexpr int row_major = 101;
  const auto flag = [](std::int64_t is_transposed) { return is_transposed != 0 ? 112 : 111; };
  const auto& [a, b, c, layout] = product;
  const int flag_a = flag(layout.transpose_a);
  const int flag_b = flag(layout.transpose_b);
  const std::int64_t batches = c.rank == 3 ? c.dims[0] : 1;
  const size_t m = c.dims[c.rank - 2];
  const size_t n = c.last_dim();
  const size_t k = a.size() / batches / m;
  const auto start = [&](const BufferView& operand, std::int64_t batch) -> size_t {
    const std::int64_t first = offset_of(operand, launch) / size_of(operand.type);
    if (first + operand.size() > std::numeric_limits<std::int32_t>::max()) {
      throw std::runtime_error("CLBlast reaches only the first 2^31 values of a step's memory; use a smaller batch");
    }
    return first + batch * (operand.size() / batches);
  };
  Stream& stream = stream_of(launch);
  cl_command_queue queue = stream.queue();
  for (std::int64_t i = 0; i < batches; ++i) {
    size_t bytes = 0;
    check(gemm.workspace_size(row_major, flag_a, flag_b, m, n, k, start(a, i), a.last_dim(), start(b, i), b.last_dim(),
                              start(c, i), n, &queue, &bytes),
          "to plan a product in CLBlast");
    stream.with_workspace(static_cast<std::int64_t>(bytes), [&](cl_mem workspace) {
      check(gemm.multiply(row_major, flag_a, flag_b, m, n, k, 1, memory_of(a, launch), start(a, i), a.last_dim(),
                          memory_of(b, launch), start(b, i), b.last_dim(), 0, memory_of(c, launch), start(c, i), n,
                          &queue, nullptr, workspace),
            "to multiply in CLBlast");
    });
  }
}

}  // namespace

const Finding& clblast_finding() { return clblast().finding; }

Kernel clblast_product(const Node& node) {
  const Matrices product{node.inputs[0], node.inputs[1], node.outputs[0], node.attributes.as<Matmul>()};
  const auto run = [product](const Launch& launch) {
    if (product.c.type == Type::float64) return multiply_matrices(clblast().wide, product, launch);
    multiply_matrices(clblast().single, product, launch);
  };
  return {"clblast matmul", {product.a, product.b}, {product.c}, run, flops_of(node)};
}

}  // namespace oribi::opencl
