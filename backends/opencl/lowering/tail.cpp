// The host's side of kernels/tail.cl.
#include "lowering/lowering.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::opencl {

bool takes_packs(const Tail& tail, std::int64_t width) {
  const Epilogue& stages = tail.stages;
  return width % 4 == 0 && are_aligned(tail.reads_with({tail.output()})) &&
         (stages.bias.buffer < 0 || stages.bias.size() % 4 == 0) &&
         (!tail.unpools() || tail.output().last_dim() % 4 == 0);
}

Task with_tail(Task task, const Tail& tail, bool packed) {
  const Epilogue& stages = tail.stages;
  task.name += tail.suffix();
  task.sections.insert(task.sections.begin(), {"packs", "tail"});
  task.writes("y", tail.output()).flag("packed", packed).flag("relu", stages.relu);
  task.may_read("bias", stages.bias, task.type).index("bias_size", stages.bias.size());
  task.may_read("key", stages.dropout_key, Type::int64)
      .bits("threshold", Type::int64, drop_threshold(stages.dropout_rate))
      .value("kept_scale", 1 / (1 - stages.dropout_rate));
  task.may_read("gate", stages.gate, task.type).value("gate_scale", stages.gate_scale);

  const auto side = [&](const Operand& images, int axis) { return tail.unpools() ? images.dims[axis] : 1; };
  const auto& [winner, dx, window] = tail.unpool;
  task.may_read("winners", winner, Type::uint8).index("unpool_channels", side(dx, 3));
  task.index("pooled_h", side(winner, 1)).index("pooled_w", side(winner, 2));
  task.index("unpooled_h", side(dx, 1)).index("unpooled_w", side(dx, 2));
  task.index("unpool_h", window.height).index("unpool_w", window.width);
  task.flag("unpool_is_even",
            side(winner, 1) * window.height == side(dx, 1) && side(winner, 2) * window.width == side(dx, 2));
  return task;
}

void emit_finish(const Lowering& lowering, const Node& place, const std::string& name, const Parts& parts,
                 const Tail& tail) {
  const std::int64_t count = tail.stages.output.size();
  const bool packed = takes_packs(tail, count) && parts.stride % 4 == 0 && are_aligned({parts.values});
  lowering.emit_sum(place, with_tail({name, {}, parts.values.type}, tail, packed), parts, count, packed);
}

void deliver_gradient(Lowering& lowering, const Node& place, const Operand& gradient, const Parts& parts) {
  if (is_op(lowering.builder.sole_reader(gradient), Op::optimizer_update)) {
    lowering.deferred[gradient.buffer] = parts;
  } else {
    emit_finish(lowering, place, "sum_parts", parts, Tail::plain(gradient));
  }
}

}  // namespace oribi::opencl
