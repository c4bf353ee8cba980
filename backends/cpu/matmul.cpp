#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "blas.hpp"
#include "epilogue.hpp"
#include "lowering.hpp"
#include "simd/kernels.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

/// Cuts fall between panels of any width.
constexpr Index cut_unit = 64;
// A block of a and one of b share the second-level cache.
constexpr Index block_rows = 144;
constexpr Index block_depth = 256;
constexpr Index block_columns = 128;

template <Index step>
constexpr std::array<Index, block_depth> depth_offsets = [] {
  std::array<Index, block_depth> offsets{};
  for (Index k = 0; k < block_depth; ++k) offsets[k] = k * step;
  return offsets;
}();

/// One axis of a product, cut into nearly equal pieces.
struct Cut {
  Index length;
  Index step = length;

  Index count() const { return step >= length ? 1 : ceil_div(length, step); }
  /// Takes this axis's digit from a task's number.
  Index take(Index& task) const { return step >= length ? 0 : std::exchange(task, task / count()) % count(); }
  /// Long and short ones alternate, so that each thread's run of them covers its share of the axis.
  Range piece(Index index) const {
    if (step >= length) return {0, length};
    const auto edge = [&](Index i) { return i * ceil_div(length, cut_unit) / count() * cut_unit; };
    return {edge(index), std::min(edge(index + 1), length)};
  }
  void halve() { step = round_up(ceil_div(step, 2), cut_unit); }
};

/// A batch of products, cut into tasks. Each piece of k gives a partial result.
struct MatmulPlan {
  Index batch;
  Cut m, n, k;
  bool transpose_a, transpose_b;

  Index tasks() const { return batch * m.count() * n.count() * k.count(); }
  /// In multiply-adds, counting a short side as what it costs to read the other factor.
  Index task_work() const { return std::max<Index>(m.step, 16) * std::max<Index>(n.step, 16) * k.step; }
};

MatmulPlan plan_matmul(const Node& node) {
  const BufferView& a = node.inputs[0];
  const BufferView& c = node.outputs[0];
  const auto attributes = node.attributes.as<Matmul>();
  const Index m = c.dims[c.rank - 2];
  const Index n = c.last_dim();
  const Index k = a.dims[a.rank - (attributes.transpose_a != 0 ? 2 : 1)];
  if (std::max({m, n, k}) > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("matmul: a side of " + std::to_string(std::max({m, n, k})) + " is beyond 2^31 - 1");
  }
  MatmulPlan plan{c.size() / (m * n), {m}, {n}, {k}, attributes.transpose_a != 0, attributes.transpose_b != 0};
  // Every cut repacks a factor or adds a partial result, so only large tasks are cut beyond 16.
  while (plan.tasks() < 64 && plan.task_work() > (plan.tasks() < 16 ? Index{1} << 20 : Index{1} << 27)) {
    Cut& longer = plan.m.step >= plan.n.step ? plan.m : plan.n;
    (plan.k.step > 2 * longer.step ? plan.k : longer).halve();
  }
  return plan;
}

/// Cuts of m and n change no sum, so many threads can have enough tasks to even out their speeds.
void cut_for_threads(MatmulPlan& plan, const Threads& threads) {
  constexpr Index tasks_per_helper = 3;
  while (plan.tasks() < tasks_per_helper * (threads.count() - 1) && plan.task_work() > Index{1} << 19) {
    Cut& longer = plan.m.step >= plan.n.step ? plan.m : plan.n;
    if (longer.step <= cut_unit) return;
    longer.halve();
  }
}

/// Where the own kernels get b's panels from. Or that they compute the transpose, for which they pack a and not b, or
/// that OpenBLAS multiplies.
enum class Method : std::uint8_t { in_place, packed_ahead, packed_in_task, transposed, blas };

Method method_for(const MatmulPlan& plan, bool is_constant) {
  const simd::Kernels& kernels = simd::kernels();
  if (blas_wins(kernels.name, std::min({plan.m.length, plan.n.length, plan.k.length}))) return Method::blas;
  constexpr Index few_rows = 24;
  constexpr Index least_flat_rows = 8;
  // Rows that straddle cache lines stream more slowly than panels, which a constant is packed into only once.
  const Index unit = is_constant && plan.n.length > cut_unit ? 16 : kernels.lanes;
  const bool is_readable = !plan.transpose_b && plan.n.length % unit == 0;
  if (is_readable && (plan.m.length <= few_rows || plan.n.length <= cut_unit)) return Method::in_place;
  if (is_constant && plan.batch == 1) return Method::packed_ahead;
  const bool is_flat = plan.m.length >= least_flat_rows && plan.m.length <= cut_unit &&
                       4 * plan.m.length <= std::min(plan.k.step, plan.n.step);
  return plan.transpose_b && !plan.transpose_a && is_flat ? Method::transposed : Method::packed_in_task;
}

struct MatmulKernel {
  MatmulPlan plan;
  Method method;
  BufferView a, b;
  Epilogue epilogue;
  Threads threads;
  BufferView partials{};  ///< Of every piece of k but the first, which goes to the output.
  BufferView scratch{};
  const simd::Kernels* kernels = &simd::kernels();

  Index grain() const { return ceil_div(Index{1} << 18, plan.task_work()); }
  Index copied_a_floats() const { return plan.transpose_a ? block_rows * std::min(block_depth, plan.k.step) : 0; }
  Index slot_floats() const {
    if (method == Method::transposed) return cut_unit * (plan.k.step + block_rows);
    return copied_a_floats() +
           (method == Method::packed_in_task ? std::min(block_depth, plan.k.step) * block_columns : 0);
  }

  void operator()(const Launch& launch) const {
    const EpilogueRun<float> c(epilogue, {.launch = &launch});
    if (plan.tasks() == 1) return run_task(launch, 0, c, launch.data<float>(scratch));
    threads.run(ceil_div(plan.tasks(), grain()), [&](Index bundle, Index slot) {
      const Range tasks = Range{0, plan.tasks()}.piece(bundle, grain());
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        run_task(launch, task, c, launch.data<float>(scratch) + slot * slot_floats());
      }
    });
    if (plan.k.count() == 1) return;
    const Index size = epilogue.output.size();
    threads.split(size, round_up(grain_for(plan.k.count()), 64), [&](Range range) {
      add_partials(launch.data<float>(partials), plan.k.count() - 1, size, range, c.data());
      c.finish(range);
    });
  }

  void run_task(const Launch& launch, Index task, const EpilogueRun<float>& c, float* own) const {
    const Index m = plan.m.length;
    const Index n = plan.n.length;
    const Index k = plan.k.length;
    // Neighbouring tasks share b's stored rows, so a thread reads the weights that it updates, and no other cache's.
    Index part = plan.transpose_b ? plan.k.take(task) : 0;
    const Range columns = plan.n.piece(plan.n.take(task));
    const Range rows = plan.m.piece(plan.m.take(task));
    const Index item = Cut{plan.batch, 1}.take(task);
    part += task;
    const Range depth = plan.k.piece(part);

    const Factor<float> left{launch.data<float>(a) + item * m * k, plan.transpose_a ? m : k, plan.transpose_a};
    const Factor<float> right{launch.data<float>(b) + item * k * n, plan.transpose_b ? k : n, plan.transpose_b};
    float* const result = part == 0 ? c.data() : launch.data<float>(partials) + (part - 1) * plan.batch * m * n;
    const Index corner = (item * m + rows.begin) * n + columns.begin;
    const bool is_whole = plan.k.count() == 1;
    if (method == Method::blas) {
      blas_gemm({rows.size(), columns.size(), depth.size(), left.from(rows.begin, depth.begin),
                 right.from(depth.begin, columns.begin), result + corner, n});
    } else if (method == Method::transposed) {
      multiply_transposed(left, right, {rows, columns, depth}, result + item * m * n, own);
    } else {
      multiply(left, right, {rows, columns, depth}, result + item * m * n,
               is_whole ? c.activation() : simd::Activation{}, own);
    }

    if (!is_whole) return;
    if (method != Method::blas && method != Method::transposed)
      return c.finish_rest({item * m + rows.begin, item * m + rows.end}, columns, n);
    for (Index i = 0; i < rows.size(); ++i) c.finish({corner + i * n, corner + i * n + columns.size()});
  }

  struct Box {
    Range rows, columns, depth;
  };

  void multiply(const Factor<float>& left, const Factor<float>& right, const Box& box, float* c,
                simd::Activation activation, float* own) const {
    const Index row_blocks = ceil_div(box.rows.size(), block_rows);
    const Index depth_blocks = ceil_div(box.depth.size(), block_depth);
    for (Index i = 0; i < row_blocks * depth_blocks; ++i) {
      Index rest = i;
      const Range depth = box.depth.part(Cut{depth_blocks, 1}.take(rest), depth_blocks);
      const Range rows = box.rows.part(rest, row_blocks);
      simd::Block block{.rows = rows.size(),
                        .depth = depth.size(),
                        .a = left.from(rows.begin, depth.begin).data,
                        .a_rows = {.stride = left.stride},
                        .a_depth = depth_offsets<1>.data(),
                        .c_rows = {.stride = plan.n.length},
                        .accumulate = depth.begin != box.depth.begin};
      if (left.transposed) {
        for (Index k = 0; k < depth.size(); ++k)
          std::copy_n(block.a + k * left.stride, rows.size(), own + k * block_rows);
        block.a = own;
        block.a_rows = {.stride = 1};
        block.a_depth = depth_offsets<block_rows>.data();
      }
      for (Index column = box.columns.begin; column < box.columns.end; column += block_columns) {
        block.columns = std::min(block_columns, box.columns.end - column);
        block.b = panels_of(right, depth, {column, column + block.columns}, own + copied_a_floats());
        block.c = c + rows.begin * plan.n.length + column;
        if (depth.end == box.depth.end) block.activation = activation.from(column);
        if (method == Method::packed_in_task && !right.transposed) {
          block.next = block_after(right, box, depth, column);
          block.next_stride = right.stride;
        }
        kernels->multiply(block);
      }
    }
  }

  /// The next columns, the next rows, or else the start of what is likely the next task. Null beyond b.
  const float* block_after(const Factor<float>& right, const Box& box, Range depth, Index column) const {
    if (column + block_columns < box.columns.end) return right.from(depth.begin, column + block_columns).data;
    if (depth.end < box.depth.end) return right.from(depth.end, box.columns.begin).data;
    if (box.columns.end < plan.n.length) return right.from(box.depth.begin, box.columns.end).data;
    return depth.end < plan.k.length ? right.from(depth.end, 0).data : nullptr;
  }

  /// The stored rows of b stream past the few columns that a's rows become.
  void multiply_transposed(const Factor<float>& left, const Factor<float>& right, const Box& box, float* c,
                           float* own) const {
    const simd::Panels panels = kernels->pack_all(
        {left.from(box.rows.begin, box.depth.begin).data, box.depth.size(), box.rows.size(), left.stride, true}, own);
    float* const sums = own + (cut_unit * plan.k.step);
    const Index width = round_up(box.rows.size(), kernels->lanes);
    const Index depth_blocks = ceil_div(box.depth.size(), block_depth);
    for (Index column = box.columns.begin; column < box.columns.end; column += block_rows) {
      const Index count = std::min(block_rows, box.columns.end - column);
      for (Index i = 0; i < depth_blocks; ++i) {
        const Range depth = Range{0, box.depth.size()}.part(i, depth_blocks);
        kernels->multiply({.rows = count,
                           .columns = width,
                           .depth = depth.size(),
                           .a = right.from(box.depth.begin + depth.begin, column).data,
                           .a_rows = {.stride = right.stride},
                           .a_depth = depth_offsets<1>.data(),
                           .b = {panels.data + (depth.begin * panels.stride), panels.stride, panels.panel},
                           .c = sums,
                           .c_rows = {.stride = width},
                           .accumulate = i > 0});
      }
      kernels->transpose(sums, width, count, box.rows.size(), c + (box.rows.begin * plan.n.length) + column,
                         plan.n.length);
    }
  }

  simd::Panels panels_of(const Factor<float>& right, Range depth, Range columns, float* own) const {
    if (method == Method::packed_ahead) {
      simd::Panels panels = kernels->packed(right.data + columns.begin * plan.k.length, plan.k.length, plan.n.length);
      panels.data += depth.begin * panels.stride;
      return panels;
    }
    const float* const corner = right.from(depth.begin, columns.begin).data;
    if (method == Method::in_place) return kernels->in_place(corner, right.stride);
    return kernels->pack_all({corner, depth.size(), columns.size(), right.stride, right.transposed}, own);
  }
};

}  // namespace

void lower_matmul(ProgramBuilder& builder, const Node& node, const Epilogue& epilogue) {
  MatmulPlan plan = plan_matmul(node);
  const BufferView& b = node.inputs[1];
  const Method method = method_for(plan, builder.is_constant(b));
  if (method != Method::blas) cut_for_threads(plan, threads_of(builder));
  MatmulKernel kernel{plan, method, node.inputs[0], b, epilogue, threads_of(builder)};
  const Index slots = kernel.threads.slots(ceil_div(plan.tasks(), kernel.grain()));
  if (kernel.method == Method::blas) prepare_blas(slots);
  if (kernel.method == Method::packed_ahead) {
    const Index floats = plan.k.length * kernel.kernels->packed_width(plan.n.length);
    kernel.b =
        emit_packing(builder, node, "panels", b, floats, 1,
                     [=, stride = b.last_dim()](const float* from, float* to, Index /*task*/) {
                       simd::kernels().pack_all({from, plan.k.length, plan.n.length, stride, plan.transpose_b}, to);
                     });
  }
  kernel.partials = builder.scratch(Type::float32, (plan.k.count() - 1) * node.outputs[0].size());
  kernel.scratch = builder.scratch(Type::float32, slots * kernel.slot_floats());
  Stage whole{.name = name_of(node.op),
              .flops = flops_of(node),
              .reads = {kernel.a, kernel.b},
              .writes = {kernel.partials, kernel.scratch}};
  epilogue.describe(whole);
  builder.emit(kernel_of(whole, kernel));
}

}  // namespace oribi::cpu
