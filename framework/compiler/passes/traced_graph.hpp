// A traced computation: ops in program order over numbered buffers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "oribi/backend/ops.hpp"
#include "oribi/dtype.hpp"
#include "oribi/shape.hpp"

namespace oribi {
class Tensor;
}

namespace oribi::detail {

static_assert(Shape::max_rank == backend::max_rank);
static_assert(static_cast<int>(DType::uint8) == static_cast<int>(backend::Type::uint8));
/// Throws for strings.
void check_numeric(DType dtype);
inline backend::Type backend_type(DType dtype) {
  check_numeric(dtype);
  return static_cast<backend::Type>(dtype);
}

class DeviceState;
struct Storage;

struct TracedBuffer {
  enum class Role : std::uint8_t {
    temporary,  ///< Written once and seen by nothing outside; it lives in the arena, if at all.
    bound,      ///< An input or a result, whose memory each replay brings.
    captured,   ///< An existing tensor's memory.
  };

  std::int64_t bytes = 0;
  Role role = Role::temporary;
  std::shared_ptr<Storage> storage{};  ///< If captured.
  bool is_constant = false;            ///< See backend::Buffer.
};

/// Computes the outputs of a composite op with other ops.
using Decomposition = std::vector<Tensor> (*)(const std::vector<Tensor>& inputs, const backend::Attributes& attributes);

struct TracedNode {
  backend::Op op;
  std::string scope;
  std::vector<backend::BufferView> inputs;
  std::vector<backend::BufferView> outputs;
  backend::Attributes attributes;
  Decomposition decomposition = nullptr;

  /// As a backend sees it.
  backend::Node view() const {
    return {op, scope.c_str(), backend::list_of(inputs), backend::list_of(outputs), attributes};
  }
};

struct TracedGraph {
  DeviceState* device = nullptr;
  std::vector<TracedBuffer> buffers;
  std::vector<TracedNode> nodes;
  std::vector<backend::BufferView> inputs;
  std::vector<backend::BufferView> results;

  bool is_temporary(const backend::BufferView& operand) const {
    return buffers[operand.buffer].role == TracedBuffer::Role::temporary;
  }
  /// An operand on a new buffer.
  backend::BufferView add_buffer(const Shape& shape, DType dtype, TracedBuffer::Role role);
  /// One line an op.
  std::string to_string(const std::string& device_name) const;
};

backend::BufferView make_operand(std::int32_t buffer, std::int64_t offset, const Shape& shape, DType dtype);
Shape shape_of(const backend::BufferView& operand);
inline DType dtype_of(const backend::BufferView& operand) { return static_cast<DType>(operand.type); }

}  // namespace oribi::detail
