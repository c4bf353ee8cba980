// Op::custom_kernel: a user's kernel, which a backend compiles from source. Its parameters are a pointer for each
// input, then one for each output, then the scalars.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

/// It lasts as long as the process, and equal ones share an address, so a backend may key on that.
struct CustomSource {
  const char* name = "";  ///< Of the kernel function.
  const char* cuda = "";  ///< Empty if there is none, like the next.
  const char* opencl = "";
};

/// The op's attribute. It has no padding.
struct CustomLaunch {
  static constexpr int most_scalars = 12;
  enum class Number : std::uint8_t { absent, integer, unsigned_integer, real };

  const CustomSource* source = nullptr;
  std::array<std::int32_t, 3> grid{1, 1, 1};  ///< In blocks: OpenCL's global size is grid * block.
  std::array<std::int32_t, 3> block{1, 1, 1};
  /// Dynamic shared memory. If it is not 0, an OpenCL kernel ends in a `local` pointer to it.
  std::int32_t shared_bytes = 0;
  std::int32_t zero_outputs = 0;  ///< If not 0, the outputs are cleared before each launch.
  std::array<Number, 16> kinds{};
  std::array<std::int64_t, most_scalars> scalars{};  ///< The bits of an int64, a uint64 or a double.
};

/// The value of one scalar parameter.
struct ScalarArgument {
  std::int64_t bits = 0;  ///< Its first `size` bytes.
  std::size_t size = 0;
};

/// Checks a node's tensors and scalars against the compiled kernel's parameters, and gives the scalars in the
/// parameters' types. Those are spelt as in OpenCL C: "const float*", "uchar*", "int", "ulong". A pointer to any other
/// type than a plain number takes any tensor. Throws std::invalid_argument.
std::vector<ScalarArgument> match_parameters(const Node& node, const std::vector<std::string>& parameters);

/// Throws std::invalid_argument. `place` is such as "the CPU" or "CUDA".
[[noreturn]] void fail_without_source(const Node& node, const std::string& place);

}  // namespace oribi::backend
