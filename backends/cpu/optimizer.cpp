#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/optimizer_math.hpp"
#include "processor.hpp"
#include "simd/kernels.hpp"

namespace oribi::cpu {
namespace {

/// A gradient that is never stored: a few rows of it at a time are multiplied from x, transposed, and dy's panels.
struct GradientProduct {
  BufferView x, panels;
  Index columns;
  std::vector<Index> samples;  ///< Where each starts in x.
};

/// A stretch of one weight. Slots that the rule lacks are absent.
struct UpdatePiece {
  BufferView gradient, weight;
  std::array<BufferView, max_slots> slots;
  Range range{};
  std::shared_ptr<const GradientProduct> product{};
};

/// Whole tiles of such a product, which stay in the first cache unless the rows are long.
Index rows_at_once(Index columns) { return 6 * ceil_div(cached_elements, 6 * columns); }

template <Rule rule, int slots, class F>
void update_values(const UpdateStep<F> step, Range range, const F* __restrict gradient, F* __restrict weight,
                   F* __restrict first, F* __restrict second, F* __restrict third) {
  for (Index i = range.begin; i < range.end; ++i) {
    F unused_first = 0;
    F unused_second = 0;
    F unused_third = 0;
    step.template apply<rule>(gradient[i - range.begin], weight[i], slots > 0 ? first[i] : unused_first,
                              slots > 1 ? second[i] : unused_second, slots > 2 ? third[i] : unused_third);
  }
}

/// For float64, whose speed does not repay vector loops in every app.
template <class Loop>
[[gnu::cold, gnu::noinline, gnu::flatten]] void run_compactly(Loop loop) {
  loop();
}

/// A weight, and its slots.
template <class F>
using State = std::array<F*, 1 + max_slots>;

template <class F>
State<F> state_of(const Launch& launch, const UpdatePiece& piece) {
  return {launch.data<F>(piece.weight), launch.data<F>(piece.slots[0]), launch.data<F>(piece.slots[1]),
          launch.data<F>(piece.slots[2])};
}

/// `gradient` is that of the range alone.
template <class F>
[[gnu::noinline]] void update_range(const Update& update, const UpdateStep<F>& step, const State<F>& state, Range range,
                                    const F* gradient) {
  const auto run = [&]<Rule rule, int slots>() {
    const auto loop = [=] {
      update_values<rule, slots>(step, range, gradient, state[0], state[1], state[2], state[3]);
    };
    if constexpr (std::is_same_v<F, float>) {
      vectorized<rule != Rule::sgd>(loop);
    } else {
      run_compactly(loop);
    }
  };
  dispatch_rule(update.rule, [&]<Rule rule>() {
    constexpr int without_momentum = Update{.rule = rule}.slot_count();
    constexpr int with_momentum = Update{.rule = rule, .momentum = 1}.slot_count();
    if (update.slot_count() == with_momentum) {
      run.template operator()<rule, with_momentum>();
    } else {
      run.template operator()<rule, without_momentum>();
    }
  });
}

void multiply_and_update(const Launch& launch, const Update& update, const UpdateStep<float>& step,
                         const UpdatePiece& piece, float* gradient) {
  const simd::Kernels& kernels = simd::kernels();
  const auto& [x, panels, columns, samples] = *piece.product;
  const Index length = rows_at_once(columns) * columns;
  for (Index i = 0; i < ceil_div(piece.range.size(), length); ++i) {
    const Range range = piece.range.piece(i, length);
    kernels.multiply({.rows = range.size() / columns,
                      .columns = columns,
                      .depth = std::ssize(samples),
                      .a = launch.data<float>(x) + (range.begin / columns),
                      .a_rows = {.stride = 1},
                      .a_depth = samples.data(),
                      .b = kernels.packed(launch.data<float>(panels), std::ssize(samples), columns),
                      .c = gradient,
                      .c_rows = {.stride = columns}});
    update_range(update, step, state_of<float>(launch, piece), range, gradient);
  }
}

[[gnu::cold]] GradientProduct product_of(ProgramBuilder& builder, const Node& node) {
  const BufferView& x = node.inputs[0];
  const BufferView& dy = node.inputs[1];
  const Index columns = dy.last_dim();
  const Index depth = dy.size() / columns;
  const BufferView panels = emit_packing(builder, node, "panels", dy, depth * simd::kernels().packed_width(columns), 1,
                                         [=](const float* from, float* to, Index /*task*/) {
                                           simd::kernels().pack_all({from, depth, columns, columns}, to);
                                         });
  return {x, panels, columns, multiples_of(x.last_dim(), depth)};
}

}  // namespace

// The factors must then last until the update, so they have to be the smaller.
bool joins_update(const ProgramBuilder& builder, const Node& node) {
  if (node.op != Op::matmul) return false;
  constexpr Index most_cached = Index{1} << 16;
  const auto form = node.attributes.as<Matmul>();
  const BufferView& gradient = node.outputs[0];
  const BufferView& dy = node.inputs[1];
  return form.transpose_a != 0 && form.transpose_b == 0 && gradient.type == Type::float32 && gradient.rank == 2 &&
         dy.size() > 0 && dy.size() <= most_cached && node.inputs[0].size() + dy.size() < gradient.size() &&
         can_wait_for_update(builder, node);
}

void lower_optimizer_update(ProgramBuilder& builder, const Node& node) {
  constexpr Index piece_size = task_elements / 2;
  const auto update = node.attributes.as<Update>();
  Kernel kernel{name_of(node.op), {node.inputs[0], node.inputs[1]}, {node.outputs.begin(), node.outputs.end()}, {}};
  std::vector<UpdatePiece> pieces;
  Index total = 0;
  Index slot_floats = 0;
  for (Index i = 0; i + 2 < node.inputs.count; ++i) {
    const BufferView* const state = &node.outputs[i * (1 + update.slot_count())];
    UpdatePiece piece{node.inputs[i + 2], state[0], {}};
    std::copy_n(state + 1, update.slot_count(), piece.slots.begin());
    Index length = piece_size;
    if (const auto& writers = builder.writers(piece.gradient); !writers.empty() && joins_update(builder, *writers[0])) {
      piece.product = std::make_shared<GradientProduct>(product_of(builder, *writers[0]));
      const Index floats = rows_at_once(piece.product->columns) * piece.product->columns;
      slot_floats = std::max(slot_floats, round_up(floats, 16));
      length = round_up(length, floats);
      kernel.reads.push_back(piece.product->panels);
      kernel.flops += flops_of(*writers[0]);
    }
    kernel.reads.push_back(piece.product ? piece.product->x : piece.gradient);
    const Index size = piece.weight.size();
    for (Index j = 0; j < ceil_div(size, length); ++j) {
      piece.range = Range{0, size}.piece(j, length);
      pieces.push_back(piece);
    }
    total += size;
  }
  const Threads threads = total > piece_size ? threads_of(builder) : Threads(1);
  const BufferView scratch = builder.scratch(Type::float32, threads.count() * slot_floats);
  kernel.writes.push_back(scratch);
  kernel.run = [=, step = node.inputs[0], rate = node.inputs[1]](const Launch& launch) {
    threads.run(std::ssize(pieces), [&](Index task, Index slot) {
      const UpdatePiece& piece = pieces[task];
      dispatch_float(piece.weight.type, [&]<class F>() {
        const UpdateStep<F> constants(update, *launch.data<std::int64_t>(step), *launch.data<double>(rate));
        if constexpr (std::is_same_v<F, float>) {
          if (piece.product)
            return multiply_and_update(launch, update, constants, piece,
                                       launch.data<F>(scratch) + (slot * slot_floats));
        }
        update_range(update, constants, state_of<F>(launch, piece), piece.range,
                     launch.data<F>(piece.gradient) + piece.range.begin);
      });
    });
  };
  builder.emit(std::move(kernel));
}

}  // namespace oribi::cpu
