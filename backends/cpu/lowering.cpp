#include "lowering.hpp"

#include <algorithm>
#include <utility>

namespace oribi::cpu {

void emit(ProgramBuilder& builder, const Node& node, Run run, std::vector<BufferView> scratch) {
  scratch.insert(scratch.begin(), node.outputs.begin(), node.outputs.end());
  builder.emit({name_of(node.op), {node.inputs.begin(), node.inputs.end()}, std::move(scratch), std::move(run)});
}

BufferView emit_packing(ProgramBuilder& builder, const Node& node, const std::string& method, const BufferView& weights,
                        Index floats, Index tasks, std::function<void(const float*, float*, Index)> fill) {
  const BufferView packed = builder.scratch(Type::float32, floats);
  const Threads threads = floats > task_elements ? threads_of(builder) : Threads(1);
  const auto run = [=, fill = std::move(fill)](const Launch& launch) {
    threads.run(tasks, [&](Index task, Index /*slot*/) {
      fill(launch.data<float>(weights), launch.data<float>(packed), task);
    });
  };
  Kernel kernel{
      .name = "pack", .reads = {weights}, .writes = {packed}, .run = run, .once = builder.is_constant(weights)};
  if (kernel.once) {
    kernel.layout = name_of(node.op) + (' ' + method);
    const auto add = [&](Index number) { kernel.layout += ' ' + std::to_string(number); };
    std::ranges::for_each(node.attributes.words, add);
    std::ranges::for_each(weights.dims, add);
    add(weights.offset);
    add(floats);
  }
  builder.emit(std::move(kernel));
  return packed;
}

}  // namespace oribi::cpu
