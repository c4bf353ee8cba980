#include "oribi/detail/kept_settings.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/sequence_ops.hpp"
#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

/// With ones for the second of an LSTM's gates.
Initializer with_unit_forget_bias(const Initializer& others) {
  return Initializer([=](const Shape& shape) {
    const std::int64_t units = shape[0] / 4;
    const Tensor first = others({units}, DType::float64);
    return concatenate({first, ones({units}, DType::float64), others({2 * units}, DType::float64)});
  });
}

/// 1 from the first step on that the mask leaves.
Tensor from_first_counted(const Tensor& mask, bool backwards) {
  const Tensor in_turn = backwards ? flip(mask, 1) : mask;
  const Tensor reached = less_equal(expand_dims(argmax(in_turn, 1), 1), detail::places_up_to(mask.shape()[1]));
  return (backwards ? flip(reached, 1) : reached) * max(mask, 1, true);
}

Tensor first_axes_swapped(const Tensor& x) {
  if (!x.defined() || x.rank() < 2) return x;
  std::vector<int> axes{1, 0};
  while (std::ssize(axes) < x.rank()) axes.push_back(static_cast<int>(axes.size()));
  return transpose(x, axes);
}

std::vector<Tensor> given_states(const LayerCall& call, const std::vector<Shape>& shapes) {
  std::vector<Tensor> states;
  const auto given = call.arguments.find("initial_state");
  if (given == call.arguments.end()) return states;
  if (given->second.size() != shapes.size()) {
    detail::fail("takes ", shapes.size(), " tensors as its initial_state",
                 call.constants.contains("aligned") ? " for each direction" : "", ", but got ", given->second.size());
  }
  for (const auto& [state, mask] : given->second) {
    const Shape& shape = shapes[states.size()];
    if (state.shape() != shape) detail::fail("an initial_state must have shape ", shape, ", not ", state.shape());
    states.push_back(state);
  }
  return states;
}

}  // namespace

std::vector<MaskedTensor> Masking::call_with(const LayerCall& call) {
  const Tensor& x = detail::only_input(call).value;
  if (x.rank() < 2) detail::fail("needs inputs of shape (batch, ..., features), not ", x.shape());
  const Tensor mask = max(not_equal(x, mask_value_), -1);
  return {{where(expand_dims(mask, -1), x, 0), mask}};
}

void SimpleRNN::prepare() { set_up(1, options_); }
void GRU::prepare() { set_up(3, options_); }
void LSTM::prepare() { set_up(4, options_); }

namespace detail {

void RecurrentLayer::set_up(int gates, std::vector<WeightOptions> weight_options) {
  settings_ = config();
  gate_count_ = gates;
  weight_options_ = std::move(weight_options);
  if (settings_.get("activation", "") == "glu" || settings_.get("recurrent_activation", "") == "glu") {
    fail(type(), ": glu would halve the state");
  }
  if (has("time_major") && (!has("return_sequences") || has("return_state"))) {
    fail(type(), ": with time_major it must give sequences and no states, since a model's outputs keep its first axis");
  }
}

AnyLayer RecurrentLayer::reversed() const {
  const AnyLayer twin = make_layer(type(), settings_.with("go_backwards", !has("go_backwards")));
  if (auto* alike = dynamic_cast<RecurrentLayer*>(&*twin)) alike->weight_options_ = weight_options_;
  twin->set_trainable(trainable());
  twin->set_activity_regularizer(activity_regularizer());
  const Config kept = kept_training_options(*this);
  for (const auto& [key, value] : kept.members()) keep_training_option(*twin, key, value);
  return twin;
}

void RecurrentLayer::build(const Shape& input_shape) {
  if (input_shape.rank() != 3) fail("needs inputs of shape (batch, steps, features), not ", input_shape);
  add_weights({input_shape[2]}, {settings_["units"].as_integer()});
}

void RecurrentLayer::add_weights(const Shape& kernel, const Shape& recurrent_kernel) {
  const std::int64_t columns = gate_count_ * recurrent_kernel[-1];
  kernel_ = add_weight("kernel", kernel.insert(-1, columns), weight_options_[0]);
  recurrent_kernel_ = add_weight("recurrent_kernel", recurrent_kernel.insert(-1, columns), weight_options_[1]);
  WeightOptions for_bias = weight_options_[2];
  if (has("unit_forget_bias")) for_bias.initializer = with_unit_forget_bias(for_bias.initializer);
  if (has("use_bias")) bias_ = add_weight("bias", has("reset_after") ? Shape{2, columns} : Shape{columns}, for_bias);
  if (settings_["dropout"].as_number() + settings_["recurrent_dropout"].as_number() == 0) return;
  generator_ = add_seed_generator(settings_.has("seed") ? std::optional(settings_["seed"].as_integer()) : std::nullopt);
}

Tensor RecurrentLayer::dropout_factors(const char* rate, const Shape& shape, bool training) const {
  const double share = training ? settings_[rate].as_number() : 0;
  return share == 0 ? Tensor() : dropout(ones(shape, kernel_.dtype(), kernel_.device()), share, *generator_);
}

/// As in Keras, each gate drops inputs of its own if there is recurrent dropout too.
Tensor RecurrentLayer::projected(const Tensor& x, bool training) const {
  const int blocks = settings_["recurrent_dropout"].as_number() == 0 ? 1 : gate_count_;
  const Tensor factors = dropout_factors("dropout", {blocks, x.shape()[0], 1, x.shape()[2]}, training);
  const std::int64_t width = kernel_.shape()[1] / blocks;
  std::vector<Tensor> parts(factors.defined() ? blocks : 1);
  for (int i = 0; i < std::ssize(parts); ++i) {
    parts[i] = factors.defined() ? matmul(x * factors[i], part_of(kernel_, 1, i * width, width)) : matmul(x, kernel_);
  }
  return plus_bias(parts.size() == 1 ? parts[0] : concatenate(parts, 2),
                   bias_.defined() && has("reset_after") ? bias_[0] : bias_);
}

std::vector<Shape> RecurrentLayer::state_shapes(const Shape& input) const {
  if (input.rank() != 3 || input[2] != kernel_.shape()[0]) {
    fail("needs inputs of shape (batch, steps, ", kernel_.shape()[0], "), not ", input);
  }
  std::vector<Shape> shapes(gate_count_ == 4 ? 2 : 1, {input[0], recurrent_kernel_.shape()[0]});
  return shapes;
}

RecurrentLayer::Run RecurrentLayer::run(const Tensor& x, std::vector<Tensor> states, const Tensor& mask,
                                        bool training) const {
  return fused(x, std::move(states), mask, training, has("go_backwards"));
}

RecurrentLayer::Run RecurrentLayer::fused(const Tensor& x, std::vector<Tensor> states, const Tensor& mask,
                                          bool training, bool backwards) const {
  RecurrenceCall steps{
      .x = projected(x, training),
      .kernel = recurrent_kernel_,
      .states = states,
      .mask = mask,
      .dropout = dropout_factors("recurrent_dropout", states[0].shape().insert(0, gate_count_), training),
      .activation = settings_["activation"].as_string(),
      .gate_activation = settings_.get("recurrent_activation", "linear").as_string(),
      .backwards = backwards};
  if (has("reset_after")) {
    steps.bias = bias_.defined() ? bias_[1] : zeros({kernel_.shape()[1]}, kernel_.dtype(), kernel_.device());
  }
  const std::vector<Tensor> results = recurrence(steps);
  return {results[0], results[1], {results.begin() + 1, results.end()}};
}

std::vector<MaskedTensor> RecurrentLayer::call_with(const LayerCall& call) {
  const auto turned = [&](const Tensor& steps) { return has("time_major") ? first_axes_swapped(steps) : steps; };
  const Tensor& given_mask = only_input(call).mask;
  const Tensor x = turned(only_input(call).value);
  const std::vector<Shape> shapes = state_shapes(x.shape());
  const std::int64_t steps = x.shape()[1];
  if (steps == 0) fail("needs a step or more, but got shape ", x.shape());
  const Tensor mask = is_set(call, "ignore_mask") ? Tensor() : turned(given_mask);
  if (mask.defined() && mask.rank() != 2) fail("needs a mask of shape (batch, steps), not ", mask.shape());
  StreamMemory* const stream = call.stream;
  if (stream != nullptr && has("go_backwards")) fail("it reads the steps backwards");
  if (stream != nullptr && has("time_major")) fail("its steps are the first axis");
  Tensor values = floating(x);
  // A NaN at a masked step would reach the kernel's gradient, as 0 times that.
  if (mask.defined() && call.training) values = where(spread_mask({values, mask}), values, 0);
  std::vector<Tensor> carried = has("stateful") && stream == nullptr ? carried_states(shapes) : std::vector<Tensor>();
  std::vector<Tensor> states = given_states(call, shapes);
  const bool starts_at_zero = states.empty() && carried.empty() && stream == nullptr;
  for (std::size_t i = 0; stream != nullptr && i < shapes.size(); ++i) {
    carried.push_back(stream->state(shapes[i], values.dtype()));
    if (i < states.size()) states[i] = where(stream->position(), carried[i], states[i]);
  }
  for (std::size_t i = states.size(); i < shapes.size(); ++i) {
    if (starts_at_zero) {
      states.push_back(zeros(shapes[i], values.dtype(), values.device()));
    } else {
      states.push_back(stream != nullptr ? carried[i] : carried[i].clone());  // A tape must keep the old values.
    }
  }
  const Run result = run(values, states, mask, call.training);
  for (std::size_t i = 0; i < carried.size(); ++i) carried[i].assign(result.states[i]);

  const bool backwards = has("go_backwards");
  const bool gives_all = has("return_sequences");
  const bool is_aligned = is_set(call, "aligned");
  const bool zeroes = is_aligned ? gives_all : has("zero_output_for_mask");
  Tensor output = gives_all ? result.sequence : result.last;
  if (mask.defined() && (zeroes || !starts_at_zero)) {
    Tensor shown = zeroes ? mask : from_first_counted(not_equal(mask, 0), backwards);
    if (!gives_all) shown = part_of(shown, 1, backwards ? 0 : steps - 1, 1);
    if (stream == nullptr || zeroes) {
      output = where(spread_mask({output, shown}), output, 0);
    } else {
      const Tensor latest = stream->state(result.last.shape(), output.dtype());
      output = where(spread_mask({output, shown}), output, gives_all ? expand_dims(latest, 1) : latest);
      latest.assign(gives_all ? squeeze(part_of(output, 1, steps - 1, 1), 1) : output);
    }
  }
  if (gives_all && backwards && !is_aligned) output = flip(output, 1);
  std::vector<MaskedTensor> outputs{{turned(output), gives_all ? given_mask : Tensor()}};
  for (std::size_t i = 0; has("return_state") && i < shapes.size(); ++i) outputs.push_back({result.states[i]});
  for (std::size_t i = gives_all ? 1 : 0; stream != nullptr && i < outputs.size(); ++i)
    stream->mark_summary(outputs[i].value);
  return outputs;
}

}  // namespace detail
}  // namespace oribi
