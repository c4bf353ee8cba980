// Convolutions and matrix products, with their neighbours fused in.
#include "lowering/product.hpp"

#include <algorithm>
#include <tuple>

#include "libraries/clblast.hpp"
#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

/// How the left operand's patches lie on an image along one axis. The defaults suit a plain matrix.
struct PatchAxis {
  std::int64_t image = 1, grid = 1, taps = 1;
  std::int64_t origin = 0, step = 1, tap_step = 1;
  std::int64_t spread = 1;  ///< The image's cells lie this far apart.

  bool slides() const { return taps > 1 || image != grid || origin != 0 || step != 1 || spread != 1; }
  bool leaves_image() const {
    const std::int64_t reach = (taps - 1) * tap_step;
    return spread > 1 || origin + std::min<std::int64_t>(reach, 0) < 0 ||
           origin + (grid - 1) * step + std::max<std::int64_t>(reach, 0) >= image;
  }
};

struct Product {
  Operand left, right;
  bool left_along_k, right_along_k;  ///< Whether neighbours in k are neighbours in memory.
  ProductSize size;
  PatchAxis down{}, across{};
  Operand pool_winners{}, pool_bias{};  ///< Of a fused 2x2 max pool.
  Operand column_sums{};                ///< Of the right operand, for each split.
};

Task product_task(const std::string& name, const Product& product, const Tiling& tiling, const Tail& tail,
                  const Hardware& hardware) {
  const auto& [m, n, k, batches, is_tf32] = product.size;
  const Operand& left = product.left;
  const Operand& right = product.right;
  const PatchAxis& down = product.down;
  const PatchAxis& across = product.across;
  const TileShape& shape = tiling.shape;
  const std::int64_t pool_side = product.pool_winners.buffer >= 0 ? 2 : 1;

  Task task(name, {"product_operands", "product_tiles", is_tf32 ? "product_tf32" : "product_plain", "product"},
            left.type);
  task.define("TM", shape.lane_m).define("TN", shape.lane_n).define("BK", shape.depth);
  task.define("TEAM_M", shape.team_m).define("TEAM_N", shape.team_n).define("TF32", is_tf32 ? 1 : 0);
  task.define("LEFT_ALONG_K", product.left_along_k ? 1 : 0).define("RIGHT_ALONG_K", product.right_along_k ? 1 : 0);
  task.index("m", m).index("n", n).index("k", k).index("batches", batches).index("split_depth", tiling.split_depth);
  task.reads("left", left).index("left_size", left.size() / batches).index("channels", left.last_dim());
  task.reads("right", right).index("right_size", right.size() / batches).index("run", right.last_dim());
  task.flag("left_is_packed", left.last_dim() % 4 == 0 && are_aligned({left}));
  task.flag("right_is_packed", right.last_dim() % 4 == 0 && are_aligned({right}));

  task.flag("slides", down.slides() || across.slides() || pool_side > 1).index("window_w", across.taps);
  task.flag("leaves_image", down.leaves_image() || across.leaves_image());
  task.flag("is_spread", down.spread > 1 || across.spread > 1);
  for (const auto& [axis, side, letter] : {std::tuple{&down, "_h", "_y"}, std::tuple{&across, "_w", "_x"}}) {
    using namespace std::string_literals;
    task.index("image"s + side, axis->image).index("grid"s + side, axis->grid / pool_side);
    task.index("origin"s + letter, axis->origin).index("step"s + side, axis->step);
    task.index("tap"s + side, axis->tap_step).index("spread"s + side, axis->spread);
  }
  task.may_write("pool_winners", product.pool_winners, Type::uint8).may_read("pool_bias", product.pool_bias, left.type);
  task.may_write("column_sums", product.column_sums, left.type);

  task.groups = tiling.groups;
  task.local_bytes = shape.local_bytes(hardware, left.type);
  task.flops = 2 * static_cast<double>(batches * m * n) * static_cast<double>(k);
  return with_tail(std::move(task), tail, takes_packs(tail, n));
}

bool uses_tf32(const Lowering& lowering, const Node& node) {
  return lowering.hardware.has_tf32 && lowering.builder.options().precision != Precision::fp32 &&
         node.outputs[0].type == Type::float32;
}

Parts parts_for(const Lowering& lowering, const Operand& result, const Tiling& tiling) {
  return {lowering.builder.scratch(result.type, tiling.splits * result.size()), tiling.splits, result.size()};
}

/// The pool's kernel takes whole packs, and cannot take the parts of a split sum.
const Node* pool_to_fuse(const Lowering& lowering, const Node& node, const Product& product, const Fusion& bias) {
  const Node* pool = is_op(&node, Op::conv2d) ? fusable_pool(lowering.builder, node, bias) : nullptr;
  if (pool == nullptr || product.size.n % 4 != 0 || !are_aligned({bias.epilogue.bias, pool->outputs[1]}))
    return nullptr;
  return choose_tiling(product.size, product.left.type, Splitting::adds_launch, lowering.hardware).splits == 1
             ? pool
             : nullptr;
}

void emit_activations(Lowering& lowering, const Node& node, Product product) {
  ProgramBuilder& builder = lowering.builder;
  std::string name = name_of(node.op);
  Fusion fusion = fuse_epilogue(builder, node);
  const Node* pool = pool_to_fuse(lowering, node, product, fusion);
  if (pool != nullptr) {
    builder.claim(*pool);
    product.pool_winners = pool->outputs[1];
    product.pool_bias = fusion.epilogue.bias;
    product.size.m = 4 * pool->outputs[0].size() / product.size.n;
    name += fusion.epilogue.suffix() + "+max_pool";
    fusion = fuse_epilogue(builder, *pool);
  }
  const auto [tail, place] = with_unpool(builder, fusion);
  const Splitting splitting = pool != nullptr ? Splitting::impossible : Splitting::adds_launch;
  const Tiling tiling = choose_tiling(product.size, product.left.type, splitting, lowering.hardware);
  if (tiling.splits == 1) return lowering.emit(*place, product_task(name, product, tiling, tail, lowering.hardware));
  const Parts parts = parts_for(lowering, node.outputs[0], tiling);
  lowering.emit(node, product_task(name, product, tiling, Tail::plain(parts.values), lowering.hardware));
  emit_finish(lowering, *place, "sum_parts", parts, tail);
}

void emit_weight_gradients(Lowering& lowering, const Node& node, Product product) {
  const Operand& gradient = node.outputs[0];
  const Node* bias = find_bias_gradient(lowering.builder, product.right, node);
  const Tiling tiling = choose_tiling(product.size, gradient.type, Splitting::adds_traffic, lowering.hardware);
  const bool is_split = tiling.splits > 1;
  const auto parts_of = [&](const Operand& result) {
    return is_split ? parts_for(lowering, result, tiling) : Parts{result};
  };
  const Parts parts = parts_of(gradient);
  const Parts bias_parts = bias != nullptr ? parts_of(bias->outputs[0]) : Parts();
  if (bias != nullptr) lowering.builder.claim(*bias);
  product.column_sums = bias_parts.values;
  const std::string name = name_of(node.op) + (bias != nullptr ? "+bias_grad" : "");
  lowering.emit(node, product_task(name, product, tiling, Tail::plain(parts.values), lowering.hardware));
  if (is_split) deliver_gradient(lowering, node, gradient, parts);
  if (is_split && bias != nullptr) deliver_gradient(lowering, node, bias->outputs[0], bias_parts);
}

}  // namespace

void lower_matmul(Lowering& lowering, const Node& node) {
  // Below this, CLBlast's copies and the passes that it cannot fuse cost more than its tuning gains.
  constexpr std::int64_t clblast_side = 512;
  const auto [transpose_a, transpose_b] = node.attributes.as<Matmul>();
  const Operand& a = node.inputs[0];
  const Operand& c = node.outputs[0];
  const std::int64_t batches = c.rank == 3 ? c.dims[0] : 1;
  const std::int64_t m = c.dims[c.rank - 2];
  const ProductSize size{m, c.last_dim(), a.size() / batches / m, batches, uses_tf32(lowering, node)};
  if (!size.is_tf32 && std::min({size.m, size.n, size.k}) >= clblast_side) {
    if (clblast_finding().severity == Severity::ok) return lowering.builder.emit(node, clblast_product(node));
    lowering.notices.tell(clblast_finding().explanation());
  }
  const Product product{a, node.inputs[1], transpose_a == 0, transpose_b != 0, size};
  if (transpose_a != 0 && transpose_b == 0 && batches == 1) return emit_weight_gradients(lowering, node, product);
  emit_activations(lowering, node, product);
}

void lower_convolution(Lowering& lowering, const Node& node) {
  const bool is_forward = is_op(&node, Op::conv2d);
  const bool is_by_filter = is_op(&node, Op::conv2d_grad_filter);
  const auto window = node.attributes.as<Window>();
  const Operand& result = node.outputs[0];
  const Operand& image = node.inputs[is_by_filter ? 1 : 0];
  const Operand& right = node.inputs[is_by_filter ? 0 : 1];
  const Operand& grid = is_by_filter ? right : result;
  const auto patches = [&](int axis, std::int64_t taps, std::int64_t stride, std::int64_t dilation, std::int64_t pad) {
    if (is_forward || is_by_filter) return PatchAxis{image.dims[axis], grid.dims[axis], taps, -pad, stride, dilation};
    return PatchAxis{image.dims[axis], grid.dims[axis], taps, pad, 1, -dilation, stride};
  };
  const std::int64_t pixels = grid.size() / grid.last_dim();
  const std::int64_t patch = window.height * window.width * image.last_dim();
  const Product product{
      image,
      right,
      !is_by_filter,
      !is_forward && !is_by_filter,
      {is_by_filter ? patch : pixels, result.last_dim(), is_by_filter ? pixels : patch, 1, uses_tf32(lowering, node)},
      patches(1, window.height, window.stride_h, window.dilation_h, window.pad_top),
      patches(2, window.width, window.stride_w, window.dilation_w, window.pad_left)};
  if (is_by_filter) return emit_weight_gradients(lowering, node, product);
  emit_activations(lowering, node, product);
}

}  // namespace oribi::opencl
