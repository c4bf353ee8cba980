#include "interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "device_state.hpp"
#include "evaluation.hpp"
#include "oribi/backend/device.hpp"
#include "oribi/backend/patterns.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::backend {
namespace {

using Claims = testing::InterpreterOptions::Claims;

struct Shared {
  testing::InterpreterOptions options;
  std::vector<Expression> kernels;
};

Shared& shared() {
  static Shared one;
  return one;
}

void emit(ProgramBuilder& builder, const Expression& expression) {
  shared().kernels.push_back(expression);
  builder.emit({expression.name, expression.reads(), expression.writes(),
                [expression, backwards = shared().options.runs_backwards](const Launch& launch) {
                  testing::evaluate(expression, launch.addresses, backwards);
                }});
}

Site site_of(const Node& node, ExpressionBuilder& builder) {
  const auto read = [&](std::int64_t input, Value index) { return builder.load(node.inputs[input], index); };
  return {&node, &builder, read, builder.row(), builder.position(), builder.element()};
}

Expression with_epilogue(const Node& node, const Expression& epilogue) {
  ExpressionBuilder builder(domain_of(node));
  builder.append(epilogue, builder.row(), define(site_of(node, builder))[0]);
  return builder.finish(name_of(node.op, node.attributes) + epilogue.suffix());
}

/// The one op of the random graphs that has no definition.
Claim claim_take_gradient(ProgramBuilder& builder, const Node& node) {
  const auto run = [dy = node.inputs[0], indices = node.inputs[1], table = node.outputs[0]](const Launch& launch) {
    const std::int64_t width = table.size() / table.dims[0];
    std::fill_n(launch.data<float>(table), table.size(), 0.0F);
    for (std::int64_t i = 0; i < indices.size() * width; ++i) {
      const std::int64_t row = launch.data<std::int32_t>(indices)[i / width];
      launch.data<float>(table)[(row * width) + (i % width)] += launch.data<float>(dy)[i];
    }
  };
  Claim claim(node);
  claim.lower = [&, run](const Expression& /*none*/) {
    builder.emit({"take_grad", {node.inputs[0], node.inputs[1]}, {node.outputs[0]}, run});
  };
  return claim;
}

Claim claim_alone(ProgramBuilder& builder, const Node& node) {
  Claim claim(node);
  claim.lower = [&](const Expression& /*none*/) {
    emit(builder, with_epilogue(node, plain_epilogue(node.outputs[0])));
  };
  return claim;
}

Claim claim_with_epilogue(ProgramBuilder& builder, const Node& node) {
  Claim claim(node);
  claim.result = node.outputs[0];
  claim.lower = [&](const Expression& epilogue) { emit(builder, with_epilogue(node, epilogue)); };
  return claim;
}

Claim claim_with_partial_sums(ProgramBuilder& builder, const Node& node) {
  Claim claim(node);
  const BufferView bias = claim_bias(builder, claim);
  claim.result = claim.last_output();
  claim.lower = [&, bias](const Expression& epilogue) {
    const BufferView sums = builder.scratch(computed(node.outputs[0].type), node.outputs[0].size());
    emit(builder, with_epilogue(node, plain_epilogue(sums)));
    emit(builder, after_partial_sums({sums}, bias, epilogue));
  };
  return claim;
}

std::optional<Claim> claim(ProgramBuilder& builder, const Node& node) {
  if (node.op == Op::take_grad) return claim_take_gradient(builder, node);
  const Claims claims = shared().options.claims;
  const bool is_product = class_of(node.op) == OpClass::product;
  if (claims == Claims::products && is_product) return claim_with_epilogue(builder, node);
  const bool has_a_result_a_row = node.outputs.count == 1 && node.outputs[0].size() == domain_of(node).rows();
  if (claims != Claims::at_random || !has_a_result_a_row || class_of(node.op) == OpClass::state) return std::nullopt;
  const std::uint64_t draw = derive_key(builder.nodes().count, &node - builder.nodes().begin()) % (is_product ? 4 : 24);
  if (draw == 0) return claim_alone(builder, node);
  if (draw == 1 && is_product) return claim_with_partial_sums(builder, node);
  if (draw < 3 && builder.is_internal(node.outputs[0])) return claim_with_epilogue(builder, node);
  return std::nullopt;
}

class Interpreter final : public Device {
 public:
  Interpreter(int /*index*/, const Host& /*host*/) {}

  static int count() { return 1; }
  static DeviceFacts facts(int /*index*/) { return {"interpreter", "", 0, ""}; }
  static void inspect(const Inspection& /*inspection*/) {}

  std::string describe(const Options& /*options*/) override { return "one value at a time"; }
  bool has_bfloat16() const noexcept override { return true; }

  void* allocate(std::int64_t bytes, bool /*pinned*/) override { return testing::allocate_for_evaluation(bytes); }
  void release(void* memory, bool /*pinned*/) override { testing::release_for_evaluation(memory); }
  void upload(void* /*stream*/, Address to, const void* from, std::int64_t bytes) override {
    std::memmove(static_cast<char*>(to.memory) + to.offset, from, bytes);
  }
  void download(void* /*stream*/, void* to, Address from, std::int64_t bytes) override {
    std::memmove(to, static_cast<const char*>(from.memory) + from.offset, bytes);
  }

  std::unique_ptr<Program> compile(const Graph& graph, const Options& options) override {
    shared().kernels.clear();
    ProgramBuilder builder(graph, options);
    lower_graph(builder, {.claim = [&](const Node& node) { return claim(builder, node); },
                          .lower = [&](const Expression& expression) { emit(builder, expression); },
                          .recomputes = shared().options.recomputes});
    return builder.finish();
  }
};

}  // namespace
}  // namespace oribi::backend

namespace oribi::testing {

Device interpreter(const InterpreterOptions& options) {
  static const backend::Table table = backend::make_table<backend::Interpreter>(false);
  static auto* const state = new detail::DeviceState("interpreter", table, 0);  // Devices are never closed.
  backend::shared().options = options;
  return Device(*state);
}

const std::vector<backend::Expression>& interpreted_kernels() { return backend::shared().kernels; }

}  // namespace oribi::testing
