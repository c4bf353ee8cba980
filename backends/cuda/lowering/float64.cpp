#include "kernels/float64_convolution.hpp"
#include "lowering/lowering.hpp"

namespace oribi::cuda {

bool lower_float64_convolution(ProgramBuilder& builder, const Node& node) {
  if (!plain_convolution.holds(node.op) || node.outputs[0].type != Type::float64) return false;
  check_indexable(node);
  OpArguments op = arguments_of(node);
  const Operand result = op.outputs[0];
  OpLauncher* launcher = is_op(&node, Op::conv2d) ? launch_float64_conv : launch_float64_conv_grad_input;
  if (is_op(&node, Op::conv2d_grad_filter)) {
    launcher = launch_float64_conv_grad_filter;
    op.scratch = builder.scratch(Type::float64, float64_filter_parts(op.inputs[0], result) * result.size());
  }
  builder.emit(node, {name_of(node.op) + "[float64]",
                      op.inputs,
                      {result, op.scratch},
                      [=](const Launch& launch) { launcher(op, launch); },
                      flops_of(node)});
  return true;
}

}  // namespace oribi::cuda
