#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

/// A gather reads `x` at the positions, and a scatter writes `y` there.
void emit_strided(const Lowering& lowering, const Node& node, const Operand& x, const Operand& y,
                  const Strided& positions, bool scatters) {
  const Operand& dense = scatters ? x : y;
  Task task(name_of(node.op), {"walk", "strided"}, as_bits(y).type);
  task.reads("x", as_bits(x)).writes("y", as_bits(y)).index("start", positions.start).flag("scatters", scatters);
  add_walk(task, dense, {{"strides", positions.strides}});
  lowering.emit_each(node, std::move(task), dense.size());
}

}  // namespace

void add_walk(Task& task, const Operand& shape,
              const std::map<std::string, std::array<std::int64_t, max_rank>>& strides) {
  // Each axis costs a division, so those along which every array just runs on are joined.
  std::vector<std::int64_t> dims;
  std::vector<std::int64_t> axes;
  for (std::int64_t axis = shape.rank - 1; axis >= 0; --axis) {
    if (shape.dims[axis] == 1) continue;
    const auto runs_on = [&](const auto& entry) {
      return entry.second[axis] == entry.second[axes.back()] * dims.back();
    };
    if (!dims.empty() && std::ranges::all_of(strides, runs_on)) {
      dims.back() *= shape.dims[axis];
    } else {
      dims.push_back(shape.dims[axis]);
      axes.push_back(axis);
    }
  }
  task.index("rank", std::ssize(dims)).indices("dims", dims);
  for (const auto& [name, all] : strides) {
    std::vector<std::int64_t> kept = axes;
    for (std::int64_t& axis : kept) axis = all[axis];
    task.indices(name, kept);
  }
}

void emit_zeros(const Lowering& lowering, const Node& place, const Operand& y) {
  lowering.emit_each(place, Task("zero", {"zero"}, as_bits(y).type).writes("y", as_bits(y)), y.size());
}

void lower_strided(Lowering& lowering, const Node& node) {
  const bool scatters = is_op(&node, Op::strided_write);
  if (scatters) emit_zeros(lowering, node, node.outputs[0]);
  emit_strided(lowering, node, node.inputs[0], node.outputs[0], node.attributes.as<Strided>(), scatters);
}

void lower_concatenate(Lowering& lowering, const Node& node) {
  Strided positions{.strides = {node.outputs[0].size() / node.inputs[0].dims[0], 1}};
  for (const Operand& x : node.inputs) {
    emit_strided(lowering, node, x, node.outputs[0], positions, true);
    positions.start += x.dims[1];
  }
}

// Pictures are gathered and rescaled in one pass.
void lower_take(Lowering& lowering, const Node& node) {
  ProgramBuilder& builder = lowering.builder;
  const Operand& table = node.inputs[0];
  const Node* scaling = builder.sole_reader(node.outputs[0]);
  const bool scales = is_op(scaling, Op::affine) && table.type == Type::uint8 &&
                      scaling->outputs[0].type == Type::float32 && builder.can_move(*scaling, node);
  const Operand y = scales ? scaling->outputs[0] : as_bits(node.outputs[0]);
  Task task(name_of(node.op), {"take"}, y.type);
  task.reads("table", as_bits(table)).reads("indices", node.inputs[1]).writes("y", y);
  task.may_read("cursor", is_op(&node, Op::take_batch) ? node.inputs[2] : Operand(), Type::int64);
  task.index("rows", table.dims[0]).index("width", table.size() / table.dims[0]);
  if (scales) {
    builder.claim(*scaling);
    const auto [scale, offset] = scaling->attributes.as<Affine>();
    task.value("scale", scale).value("offset", offset).name += "+affine";
  }
  lowering.emit_each(node, std::move(task), y.size());
}

void lower_take_grad(Lowering& lowering, const Node& node) {
  const Operand& y = node.outputs[0];
  const std::int64_t rows = y.dims[0];
  const std::int64_t width = y.size() / rows;
  // Each work-item reads all of the indices, so there are only as many as fill the device.
  const std::int64_t rows_each = ceil_div(rows, ceil_div(lowering.hardware.compute_units * 512, width));
  Task task(name_of(node.op), {"take_grad"}, y.type);
  task.reads("dy", node.inputs[0]).reads("indices", node.inputs[1]).writes("y", y);
  task.index("rows", rows).index("width", width).index("rows_each", rows_each).index("entries", node.inputs[1].size());
  lowering.emit_each(node, std::move(task), ceil_div(rows, rows_each) * width);
}

}  // namespace oribi::opencl
