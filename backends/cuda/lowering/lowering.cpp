#include "lowering/lowering.hpp"

#include <limits>

namespace oribi::cuda {
namespace {

/// The sort needs only the indices, so in a step it runs beside the forward pass.
void lower_take_grad(Lowering& lowering, const Node& node) {
  const BufferView indices = node.inputs[1];
  const BufferView dx = node.outputs[0];
  const TakenRows taken(lowering.builder, indices, dx.dims[0]);
  lowering.emit({"sort_indices", {indices}, {taken.starts, taken.entries, taken.workspace}, [=](const Launch& launch) {
                   launch_sort(indices, taken, launch);
                 }});
  lowering.emit({name_of(node.op),
                 {node.inputs[0], taken.starts, taken.entries},
                 {dx},
                 [=, dy = node.inputs[0]](const Launch& launch) { launch_take_grad(dy, taken, dx, launch); }});
}

std::optional<Claim> claim(Lowering& lowering, const Node& node) {
  if (std::optional<Claim> stage = lowering.forms_chains ? claim_stage(lowering, node) : std::nullopt) return stage;
  if (plain_convolution.holds(node.op) && node.outputs[0].type != Type::float64)
    return claim_convolution(lowering, node);
  if (grouped_convolution.holds(node.op)) return claim_depthwise(lowering, node);
  if (node.op == Op::matmul && !is_thin_product(node)) return claim_matmul(lowering, node);
  void (*lower)(Lowering&, const Node&) = nullptr;
  if (node.op == Op::recurrence || node.op == Op::recurrence_grad) lower = lower_recurrence;
  if (node.op == Op::attention || node.op == Op::attention_grad) lower = lower_attention;
  if (node.op == Op::take_grad) lower = lower_take_grad;
  if (node.op == Op::optimizer_update) lower = lower_update;
  if (node.op == Op::begin_all_reduce || node.op == Op::end_all_reduce) lower = lower_all_reduce;
  if (node.op == Op::custom_kernel) lower = lower_custom_kernel;
  if (lower == nullptr) return std::nullopt;
  return Claim(node, [&lowering, &node, lower] { lower(lowering, node); });
}

/// Reusing memory makes kernels wait for each other, so a small program does without it. The wait costs most if
/// it keeps a recurrence from the multiprocessors that its other direction leaves idle.
std::int32_t kernels_to_overlap(ProgramBuilder& builder) {
  const bool has_both_directions = std::ranges::any_of(builder.nodes(), [](const Node& node) {
    return node.op == Op::recurrence && node.attributes.as<Recurrence>().backwards != 0;
  });
  const std::int64_t small_program_bytes = std::int64_t{has_both_directions ? 512 : 128} << 20;
  std::int64_t bytes = 0;
  for (const Kernel& kernel : builder.kernels()) {
    for (const BufferView& written : kernel.writes) {
      if (written.buffer >= builder.buffer_count() || (written.buffer >= 0 && builder.is_internal(written)))
        bytes += written.bytes();
    }
  }
  if (builder.options().spare_bytes >= 0 && 2 * bytes > builder.options().spare_bytes) return 0;
  return bytes <= small_program_bytes ? std::numeric_limits<std::int32_t>::max() : 2;
}

/// The `run` of an expression's kernel.
struct FusedLaunch {
  PrintedKernel printed;
  unsigned blocks;
  std::int64_t shared_bytes;
  BufferView cleared{};

  void operator()(const Launch& launch) const {
    const std::array<std::int64_t, 2> counters{reinterpret_cast<std::intptr_t>(launch.data<void>(cleared)),
                                               cleared.buffer < 0 ? 0 : cleared.size()};
    printed.launch(blocks, PrintedKernel::lanes, shared_bytes, launch, &counters);
  }
};

}  // namespace

void Lowering::emit(Kernel kernel) {
  for (const BufferView& written : kernel.writes) copies_.erase(written.buffer);
  stages.erase(builder.kernels().size());
  builder.emit(std::move(kernel));
}

void Lowering::emit(const Expression& expression) {
  emit(kernel_of(expression));
  if (forms_chains) stages[builder.kernels().size() - 1] = {.epilogue = expression};
}

Dialect Lowering::dialect() {
  return {.lanes = PrintedKernel::lanes,
          .processors = hardware().multiprocessors,
          .most_words = PrintedKernel::most_words,
          .has_shuffles = true,
          .counters = [this](std::int64_t count) { return counters(count); }};
}

PrintedKernel Lowering::to_compile(PrintedKernel kernel) {
  uncompiled_.push_back(kernel.function);
  return kernel;
}

Kernel Lowering::kernel_of(const Expression& expression) {
  const auto scratch = [&](Type type, std::int64_t count) { return builder.scratch(type, count); };
  return kernel_of(expression.name,
                   PrintedKernel::of_expression(print_kernels(expression, dialect(), scratch).front()));
}

Kernel Lowering::kernel_of(const std::string& name, const PrintedKernel& printed, double flops) {
  const Source& source = printed.sources.front();
  Kernel kernel{
      name, {}, {}, FusedLaunch{to_compile(printed), static_cast<unsigned>(source.blocks), source.shared_bytes}, flops};
  printed.add_operands_to(kernel);
  return kernel;
}

void Lowering::emit_sequence_op(const Node& node, const std::optional<RecurrentProduct>& product) {
  const auto emit_source = [&](const std::string& name, Source source, double flops) {
    if (!product) return emit(kernel_of(name, PrintedKernel::of_expression(source), flops));
    source.text.insert(0, "using rough::exp, rough::tanh;\n");
    PrintedKernel printed = PrintedKernel::of_expression(
        source, {"constants.hpp", "async_copy.cuh", "warp_product.cuh", "sequence_forms.hpp", "recurrence.cuh"});
    printed.cluster = static_cast<unsigned>(product->blocks);
    emit(kernel_of(name, printed, flops));
  };
  lower_sequence_op(node, {.dialect = dialect(),
                           .shared_bytes = std::min(hardware().shared_bytes, 96 << 10),
                           .held_values = 160,
                           .scratch = [&](Type type, std::int64_t count) { return builder.scratch(type, count); },
                           .lower = [&](const Expression& expression) { emit(expression); },
                           .emit = emit_source,
                           .product = product});
}

BufferView Lowering::totals_for(const Expression& epilogue, std::int64_t parts) {
  const std::int64_t count = totals_in(epilogue);
  return count == 0 ? BufferView() : builder.scratch(Type::float32, parts * count * epilogue.domain.inner);
}

void Lowering::emit(Kernel kernel, const PrintedKernel& printed, const Fusion& fusion) {
  const BufferView totals = kernel.writes.front();
  for (const Expression& prologue : fusion.prologues) {
    if (!prologue.name.empty()) kernel.name.insert(0, prologue.name + " > ");
  }
  kernel.name += fusion.epilogue.suffix();
  printed.add_operands_to(kernel);
  emit(std::move(kernel));
  if (totals_in(fusion.epilogue) > 0) emit(after_totals(totals, fusion.epilogue));
}

void Lowering::emit_packing(Kernel kernel, const std::string& layout) {
  const BufferView filter = kernel.reads.front();
  kernel.once = filter.buffer < builder.buffer_count() && builder.is_constant(filter);
  kernel.layout = layout + ' ' + std::to_string(filter.offset) + ' ' + std::to_string(kernel.writes.front().bytes());
  emit(std::move(kernel));
}

BufferView Lowering::counters(std::int64_t count) {
  constexpr std::int64_t together = 1 << 15;
  if (counters_.empty() || counters_.back().size() + count > together)
    counters_.emplace_back(builder.scratch(Type::int32, std::max(together, count))).dims[0] = 0;
  BufferView own = counters_.back();
  own.offset = own.bytes();
  own.dims[0] = count;
  counters_.back().dims[0] += count;
  return own;
}

// An earlier kernel does that on the side, if there is one.
void Lowering::clear_counters(const BufferView& used) {
  std::vector<Kernel>& kernels = builder.kernels();
  for (auto kernel = kernels.begin();
       kernel != kernels.end() && std::ranges::count(kernel->writes, used.buffer, &BufferView::buffer) == 0; ++kernel) {
    auto* const fused = kernel->run.target<FusedLaunch>();
    if (fused == nullptr || kernel->once || fused->cleared.buffer >= 0) continue;
    fused->cleared = used;
    return kernel->writes.push_back(used);
  }
  emit(zeros_in(used));
  std::ranges::rotate(kernels, kernels.end() - 1);
}

std::unique_ptr<Program> Lowering::finish(std::int32_t overlap) {
  builder.set_scope("");
  for (const BufferView& used : counters_) clear_counters(used);
  std::vector<std::shared_ptr<Function>> functions;
  for (const std::weak_ptr<Function>& function : uncompiled_) {
    if (!function.expired()) functions.push_back(function.lock());
  }
  providers.jit.compile(functions);
  return builder.finish(overlap);
}

BufferView Lowering::copy_of(const BufferView& value, Type type, bool transposes) {
  BufferView copy = value;
  copy.type = type;
  copy.offset = 0;
  const auto [entry, is_new] = copies_[value.buffer].try_emplace({value.offset, value.size(), transposes});
  copy.buffer = is_new ? entry->second = builder.scratch_like(copy).buffer : entry->second;
  if (is_new && transposes) emit_transpose(value, copy, value.size() / value.last_dim());
  if (is_new && !transposes) emit_packing(kernel_of(expression_of(Op::cast, {value}, copy)), "cast");
  return copy;
}

BufferView Lowering::with_type(const BufferView& value, Type type) {
  return value.type == type ? value : copy_of(value, type, false);
}

BufferView Lowering::transposed(const BufferView& filter, Type type) { return copy_of(filter, type, true); }

void Lowering::emit_transpose(const BufferView& from, const BufferView& to, std::int64_t rows) {
  emit_packing(
      {"transpose_filter", {from}, {to}, [=](const Launch& launch) { launch_transpose(from, to, rows, launch); }},
      "transposed " + std::to_string(rows) + ' ' + type_name(to.type));
}

std::unique_ptr<Program> compile(const Graph& graph, Options options, Providers& providers) {
  if (!hardware().has_tensor_cores()) options.precision = Precision::fp32;
  ProgramBuilder builder(graph, options);
  Lowering lowering(builder, providers);
  lowering.forms_chains = suits_chains(builder);
  lower_graph(builder, {.claim = [&](const Node& node) { return claim(lowering, node); },
                        .lower = [&](const Expression& expression) { lowering.emit(expression); }});
  if (lowering.forms_chains) form_chains(lowering);
  return lowering.finish(kernels_to_overlap(builder));
}

}  // namespace oribi::cuda
