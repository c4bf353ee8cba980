#include "decompose.hpp"

#include <algorithm>
#include <span>

#include "oribi/detail/mapped.hpp"
#include "tracer.hpp"

namespace oribi::detail {
namespace {

Recording trace_decomposition(const RecordedNode& node, const Device& device) {
  Tracer tracer(device);
  const auto inputs =
      mapped(node.inputs, [&](const auto& input) { return tracer.add_input(shape_of(input), dtype_of(input)); });
  return tracer.finish(node.decomposition(inputs, node.attributes));
}

void add_decomposed(Recording& recording, const RecordedNode& node, std::vector<RecordedNode>& nodes) {
  const DeviceState& device = *recording.device;
  if (const backend::Node view = node.view();
      node.decomposition == nullptr || device.table().claims(device.handle(), &view))
    return nodes.push_back(node);

  Recording body = trace_decomposition(node, Device(*recording.device));
  // The body's first buffers are its inputs.
  std::vector<backend::Operand> places = node.inputs;
  for (RecordedBuffer& buffer : std::span(body.buffers).subspan(places.size())) {
    if (buffer.role == RecordedBuffer::Role::bound) buffer.role = RecordedBuffer::Role::temporary;
    places.push_back({.buffer = static_cast<std::int32_t>(recording.buffers.size())});
    recording.buffers.push_back(std::move(buffer));
  }
  const auto move_out = [&](backend::Operand& operand) {
    operand.offset += places[operand.buffer].offset;
    operand.buffer = places[operand.buffer].buffer;
  };
  for (RecordedNode& part : body.nodes) {
    part.scope = node.scope;
    std::ranges::for_each(part.inputs, move_out);
    std::ranges::for_each(part.outputs, move_out);
    add_decomposed(recording, part, nodes);
  }
  // The fuser leaves nothing of these copies.
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    move_out(body.results[i]);
    nodes.push_back({backend::Op::cast, node.scope, {body.results[i]}, {node.outputs[i]}, {}});
  }
}

}  // namespace

std::vector<RecordedNode> decomposed_nodes(Recording& recording) {
  std::vector<RecordedNode> nodes;
  nodes.reserve(recording.nodes.size());
  for (const RecordedNode& node : recording.nodes) add_decomposed(recording, node, nodes);
  return nodes;
}

}  // namespace oribi::detail
