#include <algorithm>
#include <limits>
#include <stdexcept>

#include "epilogue.hpp"
#include "gemm.hpp"
#include "lowering.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

/// One axis of a product, cut into equal pieces.
struct Cut {
  Index length;
  Index step = length;

  Index count() const { return ceil_div(length, step); }
  Range piece(Index index) const { return Range{0, length}.piece(index, step); }
  void halve() { step = round_up(ceil_div(step, 2), 16); }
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
  const Operand& a = node.inputs[0];
  const Operand& c = node.outputs[0];
  const auto attributes = node.attributes.as<Matmul>();
  const Index m = c.dims[c.rank - 2];
  const Index n = c.last_dim();
  const Index k = a.dims[a.rank - (attributes.transpose_a != 0 ? 2 : 1)];
  if (std::max({m, n, k}) > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("matmul: a side of " + std::to_string(std::max({m, n, k})) + " is beyond 2^31 - 1");
  }
  MatmulPlan plan{c.size() / (m * n), {m}, {n}, {k}, attributes.transpose_a != 0, attributes.transpose_b != 0};
  // Every cut repacks a factor or adds a partial result, so only large tasks are cut beyond 16.
  while (plan.tasks() < 64 && plan.task_work() > (plan.tasks() < 16 ? Index{1} << 21 : Index{1} << 27)) {
    Cut& longer = plan.m.step >= plan.n.step ? plan.m : plan.n;
    (plan.k.step > 2 * longer.step ? plan.k : longer).halve();
  }
  return plan;
}

struct MatmulKernel {
  MatmulPlan plan;
  Operand a, b;
  Operand partials;  ///< Of every piece of k but the first, which goes to the output.
  Epilogue epilogue;
  Threads threads;

  void operator()(const Launch& launch) const {
    const FusedOutput<float> c(epilogue, launch);
    threads.split(plan.tasks(), ceil_div(Index{1} << 19, plan.task_work()), [&](Range tasks) {
      for (Index task = tasks.begin; task < tasks.end; ++task) multiply(launch, task, c);
    });
    if (plan.k.count() == 1) return;
    const Index size = epilogue.output.size();
    threads.split(size, round_up(grain_for(plan.k.count()), 64), [&](Range range) {
      add_partials(launch.data<float>(partials), plan.k.count() - 1, size, range, c.data());
      c.finish(range);
    });
  }

  void multiply(const Launch& launch, Index task, const FusedOutput<float>& c) const {
    const Index m = plan.m.length;
    const Index n = plan.n.length;
    const Index k = plan.k.length;
    const Range columns = plan.n.piece(task % plan.n.count());
    task /= plan.n.count();
    const Range rows = plan.m.piece(task % plan.m.count());
    task /= plan.m.count();
    const Index item = task % plan.batch;
    const Index part = task / plan.batch;
    const Range depth = plan.k.piece(part);

    const Factor<float> left{launch.data<float>(a) + item * m * k, plan.transpose_a ? m : k, plan.transpose_a};
    const Factor<float> right{launch.data<float>(b) + item * k * n, plan.transpose_b ? k : n, plan.transpose_b};
    float* const result = part == 0 ? c.data() : launch.data<float>(partials) + (part - 1) * plan.batch * m * n;
    const Index corner = (item * m + rows.begin) * n + columns.begin;
    gemm(Product<float>{rows.size(), columns.size(), depth.size(), left.from(rows.begin, depth.begin),
                        right.from(depth.begin, columns.begin), result + corner, n});

    if (plan.k.count() > 1) return;
    if (columns.size() == n) {
      c.finish({corner, corner + rows.size() * n});
      return;
    }
    for (Index i = 0; i < rows.size(); ++i) c.finish({corner + i * n, corner + i * n + columns.size()});
  }
};

}  // namespace

void lower_matmul(ProgramBuilder& builder, const Node& node) {
  const MatmulPlan plan = plan_matmul(node);
  prepare_gemm(threads_of(builder).slots(plan.tasks()));
  const Fusion fusion = fuse_epilogue(builder, node);
  const Index extra = (plan.k.count() - 1) * node.outputs[0].size();
  const Operand partials = extra > 0 ? builder.scratch(Type::float32, extra) : Operand{};
  emit(builder, node, fusion,
       MatmulKernel{plan, node.inputs[0], node.inputs[1], partials, fusion.epilogue, threads_of(builder)}, {partials});
}

}  // namespace oribi::cpu
