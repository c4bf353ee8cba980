#include "lowering.hpp"

#include <utility>

namespace oribi::cpu {

void emit(ProgramBuilder& builder, const Node& node, Run run, std::vector<Operand> scratch) {
  scratch.insert(scratch.begin(), node.outputs.begin(), node.outputs.end());
  builder.emit(node, {node.op, {node.inputs.begin(), node.inputs.end()}, std::move(scratch), std::move(run)});
}

void emit(ProgramBuilder& builder, const Node& node, const Fusion& fusion, Run run, std::vector<Operand> scratch) {
  const Epilogue& epilogue = fusion.epilogue;
  scratch.insert(scratch.begin(), node.outputs.begin(), node.outputs.end());
  scratch.front() = epilogue.output;
  builder.emit(*fusion.place,
               {node.op + epilogue.suffix(), epilogue.reads_with({node.inputs.begin(), node.inputs.end()}),
                std::move(scratch), std::move(run), flops_of(node)});
}

}  // namespace oribi::cpu
