// The recurrence op as ONNX's RNN, GRU or LSTM.
#include <algorithm>
#include <array>
#include <limits>

#include "oribi/detail/text.hpp"
#include "translation.hpp"

namespace oribi::detail::onnx {
namespace {

using backend::Cell;
using backend::CellActivation;

/// As ONNX has them, each with a first axis for the one direction.
struct CellWeights {
  Tensor kernel, recurrent_kernel, bias;
};

class RecurrenceWriter {
 public:
  explicit RecurrenceWriter(const Step& step)
      : step_(&step),
        b_(step.builder),
        form_(step.node().attributes.as<backend::Recurrence>()),
        // Runtimes give an RNN only the usual activations, so a GRU with open gates stands in for the others.
        stands_in_(form_.cell == Cell::simple &&
                   (form_.activation == CellActivation::linear || form_.activation > CellActivation::relu)) {}

  std::vector<Held> write() {
    if (form_.has_dropout != 0) fail("it draws random numbers outside training, which ONNX cannot repeat");
    const Held projected = step_->input(0);
    const std::vector<Held> factors = projected.factors ? *projected.factors : std::vector<Held>();
    const Lengths& lengths = projected.lengths;
    const Held x =
        factors.empty() ? projected : b_->reshaped(factors[0], {lengths[0], lengths[1], factors[0].lengths.back()});
    const CellWeights weights = weights_from(factors);
    std::vector inputs{b_->in_order(x, {1, 0, 2}), b_->stored(weights.kernel), b_->stored(weights.recurrent_kernel),
                       b_->stored(weights.bias), absent};
    for (int i = 0; i < form_.states(); ++i)
      inputs.push_back(b_->node("Unsqueeze", {b_->plain(step_->input(2 + i)), b_->integers({0})}));
    const std::vector<int> results = form_.has_mask != 0 ? masked(inputs) : cell(inputs, form_.backwards != 0);
    std::vector<Held> outputs{{results[0], step_->output_lengths(0), {1, 0, 2}, x.dtype}};
    for (int i = 1; i <= form_.states(); ++i)
      outputs.push_back(
          {b_->node("Squeeze", {results[i], b_->integers({0})}), step_->output_lengths(i), {0, 1}, x.dtype});
    return outputs;
  }

 private:
  Tensor constant_input(std::size_t index) const {
    const Tensor tensor = step_->input(index).constant;
    if (!tensor.defined()) fail("its recurrent weights depend on the input");
    return tensor;
  }

  /// From rows with oribi's gates side by side.
  Tensor by_gate(Tensor x, double reset = 0) const {
    const std::int64_t units = x.shape()[1] / form_.gates();
    const auto gate = [&](std::int64_t i) { return slice(x, 1, i * units, (i + 1) * units); };
    if (form_.cell == Cell::lstm) x = concatenate({gate(0), gate(3), gate(1), gate(2)}, 1);
    if (stands_in_) x = concatenate({zeros(x.shape(), x.dtype()), full(x.shape(), reset, x.dtype()), x}, 1);
    return expand_dims(transpose(x), 0);
  }

  CellWeights weights_from(const std::vector<Held>& factors) const {
    const Tensor recurrent = constant_input(1);
    const std::int64_t width = recurrent.shape()[1];
    const Tensor none = zeros({width}, recurrent.dtype());
    const Tensor kernel = factors.empty() ? one_hot(arange(width), width, recurrent.dtype()) : factors[1].constant;
    const Tensor first = factors.size() == 3 ? factors[2].constant : none;
    const Tensor second = form_.cell == Cell::gru_reset_after ? constant_input(3) : none;
    const Tensor both = concatenate({by_gate(expand_dims(first, 0), 1), by_gate(expand_dims(second, 0))}, 1);
    return {by_gate(kernel), by_gate(recurrent), squeeze(both, 2)};
  }

  Config cell_attributes() const {
    constexpr std::array names{"Affine", "Tanh", "Sigmoid", "Relu", "HardSigmoid", "HardSigmoid"};
    std::vector<CellActivation> kinds(form_.states(), form_.activation);
    if (form_.cell != Cell::simple || stands_in_)
      kinds.insert(kinds.begin(), stands_in_ ? CellActivation::linear : form_.gate_activation);
    std::vector<Config> activations;
    std::vector<Config> alphas;
    std::vector<Config> betas;
    for (const CellActivation kind : kinds) {
      activations.emplace_back(names[static_cast<std::size_t>(kind)]);
      if (kind == CellActivation::linear) alphas.emplace_back(1);
      if (kind > CellActivation::relu) alphas.emplace_back(kind == CellActivation::hard_sigmoid ? 1.0 / 6 : 0.2);
      betas.resize(alphas.size(), kind == CellActivation::linear ? 0 : 0.5);
    }
    Config attributes{{"hidden_size", step_->input_lengths(1)[0][0]}, {"activations", Config::array(activations)}};
    if (!alphas.empty())
      attributes =
          attributes.with("activation_alpha", Config::array(alphas)).with("activation_beta", Config::array(betas));
    return form_.cell == Cell::gru_reset_after ? attributes.with("linear_before_reset", 1) : attributes;
  }

  /// The outputs as (steps, batch, units), and the last states as (1, batch, units).
  std::vector<int> cell(const std::vector<int>& inputs, bool backwards) {
    const char* op = form_.cell == Cell::lstm ? "LSTM" : "GRU";
    const int y = b_->node(form_.cell == Cell::simple && !stands_in_ ? "RNN" : op, inputs,
                           cell_attributes().with("direction", backwards ? "reverse" : "forward"), 1 + form_.states());
    return {b_->node("Squeeze", {y, b_->integers({1})}), y + 1, y + 2};
  }

  int in_running_order(int steps) {
    if (form_.backwards == 0) return steps;
    return b_->node("Slice", {steps, b_->integers({-1}), b_->integers({std::numeric_limits<std::int32_t>::min()}),
                              b_->integers({0}), b_->integers({-1})});
  }

  /// For each step and sample, the step of `values` that `steps` names.
  int picked(int values, int steps) {
    const int width = b_->node("Shape", {values}, {{"start", 2}});
    const int shape = b_->node("Concat", {b_->integers({1, 1}), width}, {{"axis", 0}});
    return b_->node("GatherElements",
                    {values, b_->node("Expand", {b_->node("Unsqueeze", {steps, b_->integers({2})}), shape})});
  }

  /// ONNX can skip only a sequence's last steps. So the steps that count are moved to the front, and afterwards each
  /// step gets the output of the last one up to it that counted.
  std::vector<int> masked(std::vector<int> inputs) {
    const int zero = b_->scalar(0, DType::int64);
    const int one = b_->scalar(1, DType::int64);
    const std::size_t mask_index = 2 + form_.states() + (form_.cell == Cell::gru_reset_after ? 1 : 0);
    const int mask = in_running_order(b_->converted(b_->in_order(step_->input(mask_index), {1, 0}), DType::int64));
    const int counted = b_->node("CumSum", {mask, zero});
    const int skipped = b_->node("CumSum", {b_->node("Sub", {one, mask}), zero});
    const int total = b_->node("ReduceSum", {mask, b_->integers({0})}, {{"keepdims", 0}});
    const int rank = b_->node("Where", {b_->node("Equal", {mask, one}), counted, b_->node("Add", {total, skipped})});
    // As a sum of floats, which oribi can trace when it reads the file again.
    const int numbers = b_->converted(b_->node("Sub", {b_->node("Add", {counted, skipped}), one}), DType::float32);
    const int sources =
        b_->node("ScatterElements", {b_->node("Sub", {numbers, numbers}), b_->node("Sub", {rank, one}), numbers},
                 {{"reduction", "add"}});
    inputs[0] = picked(in_running_order(inputs[0]), b_->converted(sources, DType::int64));
    inputs[4] = b_->converted(b_->node("Max", {total, one}), DType::int32);
    std::vector<int> results = cell(inputs, false);
    results[0] = in_running_order(picked(b_->node("Concat", {inputs[5], results[0]}, {{"axis", 0}}), counted));
    const int has_none = b_->node("Unsqueeze", {b_->node("Equal", {total, zero}), b_->integers({1})});
    for (int i = 1; i <= form_.states(); ++i) results[i] = b_->node("Where", {has_none, inputs[4 + i], results[i]});
    return results;
  }

  const Step* step_;
  Builder* b_;
  backend::Recurrence form_;
  bool stands_in_;
};

}  // namespace

std::vector<Held> translated_recurrence(const Step& step) { return RecurrenceWriter(step).write(); }

}  // namespace oribi::detail::onnx
