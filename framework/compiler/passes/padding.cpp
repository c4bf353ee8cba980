#include "passes/padding.hpp"

#include <optional>

#include "oribi/backend/path.hpp"
#include "passes/uses.hpp"

namespace oribi::detail {
namespace {

using backend::BufferView;
using backend::Op;
using backend::Window;

/// Images that lie inside larger ones.
struct Inset {
  BufferView images;
  std::int64_t top = 0, left = 0;
};

/// `inner` as images, if `region` of `padded` puts it inside each of `outer`'s with all channels. Axes of length 1 may
/// come and go, as they do around a 1D convolution.
std::optional<Inset> inset_of(const BufferView& inner, const BufferView& padded, const backend::Region& region,
                              const BufferView& outer) {
  std::int64_t start = 0;
  for (std::int64_t axis = 0; axis < padded.rank; ++axis)
    start += region.start[axis] * backend::stride_of(padded, axis);
  if (inner.size() == 0) return {};
  Shape shape{1, 1, 1, 1};
  Shape corner = shape;
  std::int64_t stride = 1;
  std::int64_t next = inner.rank - 1;
  for (int axis = 3; axis >= 0; --axis) {
    const std::int64_t length = outer.dims[axis];
    while (next >= 0 && inner.dims[next] == 1) --next;
    if (next >= 0 && length > 1 && region.step[next] * backend::stride_of(padded, next) == stride)
      shape[axis] = inner.dims[next--];
    corner[axis] = start / stride % length;
    if (corner[axis] + shape[axis] > length) return {};
    stride *= length;
  }
  if (shape.size() != inner.size() || shape[0] != outer.dims[0] || shape[3] != outer.dims[3]) return {};
  return Inset{make_operand(inner.buffer, inner.offset, shape, dtype_of(inner)), corner[1], corner[2]};
}

/// Backends take windows that all touch the image, with no more padding before it than its results need after it.
bool is_usual_padding(std::int64_t cells, std::int64_t results, std::int64_t span, std::int64_t stride,
                      std::int64_t before) {
  const std::int64_t after = ((results - 1) * stride) + span - before - cells;
  return before < span && after < span && before < after + stride;
}

/// If it can, puts `inner` in the place of the images of `node`, whose results have the shape of `y`.
bool take_inset(TracedNode& node, BufferView& images, const BufferView& y, const BufferView& inner,
                const TracedNode& copy) {
  const std::optional<Inset> inset = inset_of(inner, copy.op == Op::pad ? copy.outputs[0] : copy.inputs[0],
                                              copy.attributes.as<backend::Region>(), images);
  if (!inset) return false;
  auto window = node.attributes.as<Window>();
  window.pad_top += inset->top;
  window.pad_left += inset->left;
  const std::int64_t rows = ((window.height - 1) * window.dilation_h) + 1;
  const std::int64_t columns = ((window.width - 1) * window.dilation_w) + 1;
  if (!is_usual_padding(inset->images.dims[1], y.dims[1], rows, window.stride_h, window.pad_top) ||
      !is_usual_padding(inset->images.dims[2], y.dims[2], columns, window.stride_w, window.pad_left)) {
    return false;
  }
  images = inset->images;
  node.attributes = backend::Attributes::of(window);
  return true;
}

/// Zeros around a ReLU's results change no maximum. Where all are 0 another cell wins, but the ReLU passes no gradient.
void move_pad_into_pool(const Uses& uses, const TracedNode& relu) {
  const BufferView& y = relu.outputs[0];
  const TracedNode* const pad = uses.reader(y, Op::pad, 0);
  TracedNode* const pool = pad == nullptr ? nullptr : uses.reader(pad->outputs[0], Op::max_pool, 0);
  if (pool == nullptr) return;
  TracedNode* const unpool = uses.reader(pool->outputs[1], Op::max_pool_grad, 1);
  if (!uses.is_private(pool->outputs[1], unpool == nullptr ? 0 : 1)) return;
  TracedNode* crop = nullptr;
  if (unpool != nullptr) {
    crop = uses.is_private(unpool->outputs[0], 1) ? uses.reader(unpool->outputs[0], Op::slice, 0) : nullptr;
    if (crop == nullptr || !uses.is_private(crop->outputs[0], 1) || crop->attributes.words != pad->attributes.words ||
        crop->outputs[0].dims != pad->inputs[0].dims) {
      return;
    }
    const TracedNode* const mask = uses.reader(crop->outputs[0], Op::relu_grad, 0);
    if (mask == nullptr || mask != uses.reader(y, Op::relu_grad, 1)) return;
  }
  if (!take_inset(*pool, pool->inputs[0], pool->outputs[0], pad->inputs[0], *pad) || unpool == nullptr) return;
  unpool->attributes = pool->attributes;
  unpool->outputs[0] = pool->inputs[0];
  unpool->outputs[0].buffer = crop->outputs[0].buffer;
  unpool->outputs[0].offset = 0;
  crop->outputs.clear();
}

}  // namespace

void move_pads_into_windows(TracedGraph& graph) {
  std::vector<const TracedNode*> last_writers(graph.buffers.size());
  for (const TracedNode& node : graph.nodes) {
    for (const BufferView& output : node.outputs) last_writers[output.buffer] = &node;
  }
  const Uses uses(graph);
  for (TracedNode& node : graph.nodes) {
    if (is_relu(node)) {
      if (graph.is_temporary(node.outputs[0])) move_pad_into_pool(uses, node);
    } else if (backend::is_input_gradient(node.op)) {
      // The gradient of the pad cuts the border off again.
      BufferView& dx = node.outputs[0];
      TracedNode* const crop = uses.reader(dx, Op::slice, 0);
      if (crop == nullptr || !uses.is_private(dx, 1)) continue;
      if (take_inset(node, dx, node.inputs[0], crop->outputs[0], *crop)) crop->outputs.clear();
    } else if (backend::is_convolution(node.op)) {
      const bool is_forward = !backend::is_filter_gradient(node.op);
      BufferView& x = node.inputs[is_forward ? 0 : 1];
      const TracedNode* const pad = last_writers[x.buffer];
      if (pad == nullptr || pad->op != Op::pad || !graph.is_temporary(x)) continue;
      // State may have changed since the pad read it.
      const TracedNode* const source = last_writers[pad->inputs[0].buffer];
      if (x.size() != pad->outputs[0].size() || (source != nullptr && source > pad)) continue;
      take_inset(node, x, is_forward ? node.outputs[0] : node.inputs[0], pad->inputs[0], *pad);
    }
  }
}

}  // namespace oribi::detail
