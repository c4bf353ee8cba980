// The ops other than products that have kernels of their own.
#include <bit>
#include <cmath>

#include "lowering/lowering.hpp"
#include "oribi/backend/ops.hpp"
#include "stream.hpp"

namespace oribi::opencl {
namespace {

/// All but the weight and its slots.
Task update_task(const Node& node, Type type) {
  const auto update = node.attributes.as<Update>();
  Task task("update", {"float64_bits", "packs", "update", "partial_sums"}, type);
  task.reads("step", node.inputs[0]).reads("learning_rate", as_bits(node.inputs[1]));
  task.index("rule", static_cast<std::int64_t>(update.rule)).index("nesterov", update.nesterov);
  task.value("weight_decay", update.weight_decay).value("epsilon", update.epsilon);
  task.value("momentum", update.momentum).value("momentum_rest", 1 - update.momentum);
  task.value("rho", update.rho).value("rho_rest", 1 - update.rho);
  task.value("log_momentum", std::log(update.momentum)).value("log_rho", std::log(update.rho));
  const std::initializer_list<std::pair<const char*, Rule>> rules{
      {"SGD", Rule::sgd},           {"ADAM", Rule::adam},       {"AMSGRAD", Rule::amsgrad},
      {"ADADELTA", Rule::adadelta}, {"ADAGRAD", Rule::adagrad}, {"CENTERED_RMSPROP", Rule::centered_rmsprop}};
  for (const auto& [name, rule] : rules) task.define(std::string("RULE_") + name, static_cast<std::int64_t>(rule));
  return task;
}

void emit_after_sum(const Lowering& lowering, Task task, const PartialSums& parts, std::int64_t count, bool packed) {
  // Lanes share a sum until each has one round of loads, or the device is full.
  const Hardware& hardware = lowering.hardware;
  const std::int64_t packs = count / (packed ? 4 : 1);
  std::int64_t ways = 1;
  while (ways < hardware.lanes && 8 * ways < parts.count && ways * packs < hardware.compute_units * 512) ways *= 2;
  const std::int64_t columns = hardware.lanes / ways;
  task.reads("parts", parts.values).index("part_count", parts.count).index("part_stride", parts.stride);
  task.index("count", count).index("columns", columns);
  task.groups = ceil_div(packs, columns);
  task.local_bytes = hardware.lanes * 4 * size_of(task.type);
  lowering.emit(std::move(task));
}

}  // namespace

void lower_take_grad(Lowering& lowering, const Node& node) {
  const BufferView& y = node.outputs[0];
  const std::int64_t rows = y.dims[0];
  const std::int64_t width = y.size() / rows;
  // Each work-item reads all of the indices, so there are only as many as fill the device.
  const std::int64_t rows_each = ceil_div(rows, ceil_div(lowering.hardware.compute_units * 512, width));
  Task task(name_of(node.op), {"take_grad"}, y.type);
  task.reads("dy", node.inputs[0]).reads("indices", node.inputs[1]).writes("y", y);
  task.index("rows", rows).index("width", width).index("rows_each", rows_each).index("entries", node.inputs[1].size());
  task.groups = ceil_div(ceil_div(rows, rows_each) * width, lowering.hardware.lanes);
  lowering.emit(std::move(task));
}

void lower_accumulate(Lowering& lowering, const Node& node) {
  const BufferView& values = node.inputs[0];
  Task task(name_of(node.op), {"float64_bits", "accumulate"}, values.type);
  task.reads("values", values).writes("totals", as_bits(node.outputs[0])).index("count", values.size());
  task.bits("count_bits", Type::int64, std::bit_cast<std::int64_t>(static_cast<double>(values.size())));
  task.local_bytes = lowering.hardware.lanes * size_of(Type::float64);
  lowering.emit(std::move(task));
}

// A task for each weight, which can share a launch with the rest of the backward pass.
void lower_update(Lowering& lowering, const Node& node) {
  constexpr std::int64_t first_gradient = 2;
  const int slot_count = node.attributes.as<Update>().slot_count();
  for (std::int64_t i = first_gradient; i < node.inputs.count; ++i) {
    const BufferView& gradient = node.inputs[i];
    const auto deferred = lowering.deferred.find(gradient.buffer);
    const PartialSums parts = deferred == lowering.deferred.end() ? PartialSums{gradient} : deferred->second;
    const BufferView* first = &node.outputs[(i - first_gradient) * (1 + slot_count)];
    std::vector<BufferView> state(first, first + 1 + slot_count);
    state.resize(1 + max_slots);
    const bool packed = gradient.size() % 4 == 0 && are_aligned(state) && are_aligned({parts.values});

    Task task = update_task(node, gradient.type);
    task.define("HAS_FLOAT64", lowering.hardware.has_float64 ? 1 : 0);
    task.writes("weight", state[0]).flag("packed", packed).may_write("first", state[1], task.type);
    task.may_write("second", state[2], task.type).may_write("third", state[3], task.type);
    emit_after_sum(lowering, std::move(task), parts, gradient.size(), packed);
  }
}

// The values go through the host, which waits for them.
void lower_all_reduce(Lowering& lowering, const Node& node) {
  const auto run = [values = node.outputs[0], sum = all_reduce_of(node),
                    begins = is_op(&node, Op::begin_all_reduce)](const Launch& launch) {
    cl_command_queue queue = stream_of(launch).queue();
    cl_mem memory = memory_of(values, launch);
    const std::int64_t offset = offset_of(values, launch);
    if (begins) {
      check(api().EnqueueReadBuffer(queue, memory, CL_TRUE, offset, values.bytes(), sum->staging, 0, nullptr, nullptr),
            "to copy from the device");
      return sum->ranks->begin_sum(sum->staging, sum->type, sum->count);
    }
    sum->ranks->end_sum(sum->staging);
    check(api().EnqueueWriteBuffer(queue, memory, CL_TRUE, offset, values.bytes(), sum->staging, 0, nullptr, nullptr),
          "to copy to the device");
  };
  lowering.builder.emit({name_of(node.op), {}, {node.outputs.begin(), node.outputs.end()}, run});
}

}  // namespace oribi::opencl
