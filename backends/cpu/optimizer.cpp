#include <array>
#include <cstdint>
#include <vector>

#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/optimizer_math.hpp"
#include "processor.hpp"

namespace oribi::cpu {
namespace {

/// A stretch of one weight. Slots that the rule lacks are absent.
struct UpdatePiece {
  BufferView gradient, weight;
  std::array<BufferView, max_slots> slots;
  Range range;
};

template <Rule rule, int slots, class F>
void update_values(const UpdateStep<F> step, Range range, const F* __restrict gradient, F* __restrict weight,
                   F* __restrict first, F* __restrict second, F* __restrict third) {
  for (Index i = range.begin; i < range.end; ++i) {
    F unused_first = 0;
    F unused_second = 0;
    F unused_third = 0;
    step.template apply<rule>(gradient[i], weight[i], slots > 0 ? first[i] : unused_first,
                              slots > 1 ? second[i] : unused_second, slots > 2 ? third[i] : unused_third);
  }
}

template <class F>
void update_piece(const Launch& launch, const Update& update, const UpdateStep<F>& step, const UpdatePiece& piece) {
  const auto run = [&]<Rule rule, int slots>() {
    const auto loop = [step, range = piece.range, gradient = launch.data<F>(piece.gradient),
                       weight = launch.data<F>(piece.weight), first = launch.data<F>(piece.slots[0]),
                       second = launch.data<F>(piece.slots[1]), third = launch.data<F>(piece.slots[2])] {
      update_values<rule, slots>(step, range, gradient, weight, first, second, third);
    };
    if constexpr (std::is_same_v<F, float>) {
      vectorized(loop);
    } else {
      loop();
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

}  // namespace

void lower_optimizer_update(ProgramBuilder& builder, const Node& node) {
  constexpr Index piece_size = task_elements / 2;
  const auto update = node.attributes.as<Update>();
  std::vector<UpdatePiece> pieces;
  Index total = 0;
  for (Index i = 0; i + 2 < node.inputs.count; ++i) {
    const BufferView* const state = &node.outputs[i * (1 + update.slot_count())];
    UpdatePiece piece{node.inputs[i + 2], state[0], {}, {}};
    std::copy_n(state + 1, update.slot_count(), piece.slots.begin());
    const Index size = piece.weight.size();
    for (Index j = 0; j < ceil_div(size, piece_size); ++j) {
      piece.range = Range{0, size}.piece(j, piece_size);
      pieces.push_back(piece);
    }
    total += size;
  }
  const Threads threads = total > piece_size ? threads_of(builder) : Threads(1);
  emit(builder, node, [=, step = node.inputs[0], rate = node.inputs[1]](const Launch& launch) {
    threads.run(std::ssize(pieces), [&](Index task, Index /*slot*/) {
      dispatch_float(pieces[task].weight.type, [&]<class F>() {
        const UpdateStep<F> constants(update, *launch.data<std::int64_t>(step), *launch.data<double>(rate));
        update_piece(launch, update, constants, pieces[task]);
      });
    });
  });
}

}  // namespace oribi::cpu
