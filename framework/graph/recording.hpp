// A traced computation: ops in program order over numbered buffers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/storage.hpp"
#include "oribi/backend/ops.hpp"

namespace oribi::detail {

struct RecordedBuffer {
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

struct RecordedNode {
  backend::Op op;
  std::string scope;
  std::vector<backend::Operand> inputs;
  std::vector<backend::Operand> outputs;
  backend::Attributes attributes;
};

struct Recording {
  DeviceState* device = nullptr;
  std::vector<RecordedBuffer> buffers;
  std::vector<RecordedNode> nodes;
  std::vector<backend::Operand> inputs;
  std::vector<backend::Operand> results;

  bool is_temporary(const backend::Operand& operand) const {
    return buffers[operand.buffer].role == RecordedBuffer::Role::temporary;
  }
  /// An operand on a new buffer.
  backend::Operand add_buffer(const Shape& shape, DType dtype, RecordedBuffer::Role role);
  /// One line an op.
  std::string to_string() const;
};

backend::Operand make_operand(std::int32_t buffer, std::int64_t offset, const Shape& shape, DType dtype);
Shape shape_of(const backend::Operand& operand);
inline DType dtype_of(const backend::Operand& operand) { return static_cast<DType>(operand.type); }

}  // namespace oribi::detail
