// A cuDNN convolution, and the copies that bring its operands into a form that cuDNN handles.
#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

void emit_transpose(ProgramBuilder& builder, const Node& node, const Operand& from, const Operand& to,
                    std::int64_t rows) {
  builder.emit(node, {"transpose_filter", {from}, {to}, [=](const Launch& launch) {
                        launch_transpose(from, to, rows, launch);
                      }});
}

/// Between images and the top left corner of staged ones, which may be larger.
void emit_staging(ProgramBuilder& builder, const Node& node, const Operand& images, const Operand& staged,
                  bool inwards) {
  const auto& dims = staged.dims;
  const Strided corner{0, {dims[1] * dims[2] * dims[3], dims[2] * dims[3], dims[3], 1}};
  const OpArguments op{{inwards ? images : staged}, {inwards ? staged : images}, Attributes::of(corner)};
  builder.emit(node, {"stage_images", op.inputs, op.outputs, [=](const Launch& launch) {
                        (inwards ? launch_strided_write : launch_strided_read)(op, launch);
                      }});
}

}  // namespace

// cuDNN 9.14 has engines that fault on a pointer which is not a multiple of 16, and filter gradients that come out
// wrong with uneven padding, though it accepts both. So it is never given either.
void emit_cudnn(Lowering& lowering, const Node& node, const CudnnPlan& plan) {
  ProgramBuilder& builder = lowering.builder;
  const Type type = builder.options().precision == Precision::bf16 ? Type::bfloat16 : Type::float32;
  const auto typed = [&](Operand operand) {
    operand.type = type;
    return operand;
  };
  Convolution given = convolution_of(node);
  if (given.pass != Pass::grad_input) given.x = with_type(lowering, node, given.x, type);
  if (given.pass != Pass::forward) given.y = with_type(lowering, node, given.y, type);
  const bool converts_result = given.pass != Pass::grad_filter && given.result().type != type;
  if (converts_result) (given.pass == Pass::forward ? given.y : given.x) = scratch_like(builder, typed(given.result()));
  Convolution conv = evenly_padded(given);
  const bool stages_x = conv.x.dims != given.x.dims || conv.x.offset % 16 != 0;
  const bool stages_y = conv.y.offset % 16 != 0;  // Only dy can be a view.
  if (stages_x) conv.x = scratch_like(builder, conv.x);
  if (stages_y) conv.y = scratch_like(builder, conv.y);
  conv.w = scratch_like(builder, typed(conv.w));
  const Operand workspace = plan.workspace_bytes > 0 ? builder.scratch(Type::uint8, plan.workspace_bytes) : Operand();
  const std::int64_t filters = conv.w.dims[3];

  if (stages_x && conv.pass != Pass::grad_input) emit_staging(builder, node, given.x, conv.x, true);
  if (stages_y) emit_staging(builder, node, given.y, conv.y, true);
  if (conv.pass != Pass::grad_filter) emit_transpose(builder, node, given.w, conv.w, conv.w.size() / filters);
  builder.emit(node, {name_of(node.op) + "[cuDNN]",
                      {conv.left(), conv.right()},
                      {conv.result(), workspace},
                      [=](const Launch& launch) {
                        plan.run(launch.data<void>(conv.x), launch.data<void>(conv.w), launch.data<void>(conv.y),
                                 launch.data<void>(workspace), stream_of(launch));
                      },
                      conv.flops()});
  if (conv.pass == Pass::grad_filter) emit_transpose(builder, node, conv.w, given.w, filters);
  if (stages_x && conv.pass == Pass::grad_input) emit_staging(builder, node, given.x, conv.x, false);
  if (converts_result) emit_finish(builder, node, "convert", {given.result()}, Tail::plain(node.outputs[0]));
}

}  // namespace oribi::cuda
