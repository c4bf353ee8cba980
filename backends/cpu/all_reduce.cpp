// Another thread sums the values where they lie, while the kernels between the two ops run.
#include "oribi/backend/ops.hpp"

#include "lowering.hpp"

namespace oribi::cpu {

void lower_all_reduce(ProgramBuilder& builder, const Node& node) {
  emit(builder, node, [values = node.outputs[0], sum = all_reduce_of(node), op = node.op](const Launch& launch) {
    if (op == Op::end_all_reduce) return sum->ranks->end_sum(launch.data<char>(values));
    sum->ranks->begin_sum(launch.data<char>(values), sum->type, sum->count);
  });
}

}  // namespace oribi::cpu
