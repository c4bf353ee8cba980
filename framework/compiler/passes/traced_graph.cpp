#include "passes/traced_graph.hpp"

#include <algorithm>
#include <map>

#include "oribi/backend/custom_kernel.hpp"
#include "oribi/backend/ops.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

template <class Enum>
std::string enum_name(Enum value, std::initializer_list<const char*> names) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names.begin()[number] : text('#', number);
}

std::string window_text(const backend::Window& window) {
  std::string out = text(Size2D(window.height, window.width), ", strides ", Size2D(window.stride_h, window.stride_w));
  if (window.dilation_h * window.dilation_w > 1)
    out += text(", dilation ", Size2D(window.dilation_h, window.dilation_w));
  if (window.pad_top + window.pad_left > 0) out += text(", padding ", Size2D(window.pad_top, window.pad_left));
  return out;
}

/// The op's name, with the attributes that a reader cannot tell from the shapes.
std::string op_text(const TracedNode& node) {
  namespace b = backend;
  using Type = b::AttributeType;
  const b::Attributes& attributes = node.attributes;
  const auto with = [&](const auto&... details) { return text(b::name_of(node.op), '[', details..., ']'); };
  switch (attributes.type) {
    case Type::binary_scalar: {
      const auto [kind, value, reversed] = attributes.as<b::BinaryScalar>();
      return b::name_of(node.op, attributes) + (reversed != 0 ? text('[', value, ", x]") : text("[x, ", value, ']'));
    }
    case Type::affine:
      return with(attributes.as<b::Affine>().scale, ", ", attributes.as<b::Affine>().offset);
    case Type::real:
      return with(attributes.as<double>());
    case Type::matmul:
      return with(attributes.as<b::Matmul>().transpose_a != 0 ? 'T' : 'N',
                  attributes.as<b::Matmul>().transpose_b != 0 ? 'T' : 'N');
    case Type::update:
      return with(enum_name(attributes.as<b::Update>().rule,
                            {"sgd", "adam", "adadelta", "rmsprop", "amsgrad", "adagrad", "centered_rmsprop"}));
    case Type::window:
      return with(window_text(attributes.as<b::Window>()));
    case Type::custom_launch:
      return with(attributes.as<b::CustomLaunch>().source->name);
    default:
      return b::name_of(node.op, attributes);
  }
}

/// Numbers buffers as they first appear: %N for what is computed or passed in, $N for captured tensors.
class OperandNames {
 public:
  explicit OperandNames(const TracedGraph& graph) : graph_(&graph) {}

  std::string list(const std::vector<backend::BufferView>& operands) {
    std::vector<std::string> names;
    for (const backend::BufferView& operand : operands) {
      const bool captured = graph_->buffers[operand.buffer].role == TracedBuffer::Role::captured;
      auto& numbers = captured ? captured_ : computed_;
      const std::size_t number = numbers.try_emplace(operand.buffer, numbers.size()).first->second;
      const std::string offset = operand.offset == 0 ? "" : text('+', operand.offset / backend::size_of(operand.type));
      names.push_back(text(captured ? '$' : '%', number, offset, ": ", dtype_of(operand), shape_of(operand)));
    }
    return join(names);
  }

 private:
  const TracedGraph* graph_;
  std::map<std::int32_t, std::size_t> computed_, captured_;
};

}  // namespace

void check_numeric(DType dtype) {
  if (dtype == DType::string) fail("this needs numbers, but the tensor holds strings; TextVectorization converts them");
}

backend::BufferView make_operand(std::int32_t buffer, std::int64_t offset, const Shape& shape, DType dtype) {
  backend::BufferView operand{.buffer = buffer, .type = backend_type(dtype), .offset = offset, .rank = shape.rank()};
  std::ranges::copy(shape, operand.dims.begin());
  return operand;
}

Shape shape_of(const backend::BufferView& operand) {
  return Shape(std::vector<std::int64_t>(operand.dims.begin(), operand.dims.begin() + operand.rank));
}

backend::BufferView TracedGraph::add_buffer(const Shape& shape, DType dtype, TracedBuffer::Role role) {
  buffers.push_back({shape.size() * size_of(dtype), role});
  return make_operand(static_cast<std::int32_t>(buffers.size() - 1), 0, shape, dtype);
}

std::string TracedGraph::to_string(const std::string& device_name) const {
  OperandNames names(*this);
  std::string out = text("graph(", names.list(inputs), ") on ", device_name, '\n');
  for (const TracedNode& node : nodes) {
    const std::string arguments = names.list(node.inputs);
    out += text("  ", names.list(node.outputs), " = ", op_text(node), '(', arguments, ')');
    out += node.scope.empty() ? "\n" : text("  # ", node.scope, '\n');
  }
  return out + text("  return ", names.list(results), '\n');
}

}  // namespace oribi::detail
