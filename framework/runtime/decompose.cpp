#include "decompose.hpp"

#include <algorithm>
#include <span>

#include "oribi/detail/mapped.hpp"
#include "tracer.hpp"

namespace oribi::detail {
namespace {

TracedGraph trace_decomposition(const TracedNode& node, const Device& device) {
  Tracer tracer(device);
  const auto inputs =
      mapped(node.inputs, [&](const auto& input) { return tracer.add_input(shape_of(input), dtype_of(input)); });
  return tracer.finish(node.decomposition(inputs, node.attributes));
}

void add_decomposed(TracedGraph& graph, const TracedNode& node, const std::function<bool(const TracedNode&)>& keeps,
                    std::vector<TracedNode>& nodes) {
  if (node.decomposition == nullptr || keeps(node)) return nodes.push_back(node);

  TracedGraph body = trace_decomposition(node, Device(*graph.device));
  // The body's first buffers are its inputs.
  std::vector<backend::BufferView> places = node.inputs;
  for (TracedBuffer& buffer : std::span(body.buffers).subspan(places.size())) {
    if (buffer.role == TracedBuffer::Role::bound) buffer.role = TracedBuffer::Role::temporary;
    places.push_back({.buffer = static_cast<std::int32_t>(graph.buffers.size())});
    graph.buffers.push_back(std::move(buffer));
  }
  const auto move_out = [&](backend::BufferView& operand) {
    operand.offset += places[operand.buffer].offset;
    operand.buffer = places[operand.buffer].buffer;
  };
  for (TracedNode& part : body.nodes) {
    part.scope = node.scope;
    std::ranges::for_each(part.inputs, move_out);
    std::ranges::for_each(part.outputs, move_out);
    add_decomposed(graph, part, keeps, nodes);
  }
  // The fuser leaves nothing of these copies.
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    move_out(body.results[i]);
    nodes.push_back({backend::Op::cast, node.scope, {body.results[i]}, {node.outputs[i]}, {}});
  }
}

}  // namespace

std::vector<TracedNode> decomposed_nodes(TracedGraph& graph, backend::Precision precision) {
  return decomposed_nodes(graph, [&device = *graph.device, precision](const TracedNode& node) {
    const backend::Node view = node.view();
    return device.table().claims(device.handle(), &view, precision);
  });
}

std::vector<TracedNode> decomposed_nodes(TracedGraph& graph, const std::function<bool(const TracedNode&)>& keeps) {
  std::vector<TracedNode> nodes;
  nodes.reserve(graph.nodes.size());
  for (const TracedNode& node : graph.nodes) add_decomposed(graph, node, keeps, nodes);
  return nodes;
}

}  // namespace oribi::detail
