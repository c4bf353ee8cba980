#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/batch_advice.hpp"
#include "oribi/detail/prediction_graph.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/text_encoder.hpp"
#include "oribi/ops.hpp"
#include "oribi/settings.hpp"
#include "parts/compile_flags.hpp"
#include "parts/model_facts.hpp"
#include "parts/model_source.hpp"
#include "parts/random_data.hpp"

namespace oribi::cli {
namespace {

constexpr std::int64_t timed_rounds = 5;

/// Runs a round of `steps` steps to warm up, then `rounds` more. Gives the seconds that each of those took.
using RoundTimer = std::function<std::vector<double>(std::int64_t steps, std::int64_t rounds)>;

RoundTimer prediction_timer(const Model& model, const std::vector<Tensor>& x, const std::vector<Tensor>& outputs) {
  return [=](std::int64_t steps, std::int64_t rounds) {
    std::vector<double> seconds;
    for (std::int64_t round = 0; round <= rounds; ++round) {
      const auto start = std::chrono::steady_clock::now();
      for (std::int64_t step = 0; step < steps; ++step) model.predict_into(x, outputs);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      if (round > 0) seconds.push_back(took.count());
    }
    return seconds;
  };
}

/// A round is an epoch of `fit`, in which each sample of `pool` may come many times.
RoundTimer training_timer(Model model, const Dataset& pool, std::int64_t batch_size) {
  return [=](std::int64_t steps, std::int64_t rounds) mutable {
    std::vector<std::int64_t> order(steps * batch_size);
    for (std::int64_t i = 0, size = pool.size(); i < std::ssize(order); ++i) order[i] = i % size;
    const History history =
        model.fit(pool.select(std::move(order)), {.batch_size = batch_size, .epochs = rounds + 1, .verbose = 0});
    if (rounds > 1 && !std::isfinite(history["loss"].back())) {
      detail::notice("the loss is not finite on random data, which may change the time; try a lower --learning-rate");
    }
    std::vector<double> seconds(rounds);
    std::transform(history.epochs.begin() + 1, history.epochs.end(), seconds.begin(),
                   std::mem_fn(&EpochReport::seconds));
    return seconds;
  };
}

/// How many steps fill a round of this length.
std::int64_t steps_in(double seconds, const RoundTimer& timer, std::int64_t batch_size) {
  const double most = std::max(1.0, 4e6 / static_cast<double>(batch_size));
  double steps = 1;
  for (;;) {
    const double growth = seconds / std::max(timer(std::llround(steps), 1).front(), 1e-9);
    if (growth < 16 || steps >= most) return std::llround(std::clamp(steps * growth, 1.0, most));
    steps = std::min(std::round(steps * growth / 8), most);
  }
}

/// Enough samples that the model does not learn them by heart at once, and that they do not all stay in a cache.
Dataset training_pool(const Model& model, const std::vector<Shape>& shapes, const std::vector<Tensor>& outputs,
                      std::int64_t batch_size) {
  std::int64_t values = 1;
  for (const Shape& shape : shapes) values += shape.size();
  for (const Tensor& output : outputs) values += output.size();
  // Under a limit they take little, since a batch size that an error names must fit beside them.
  const std::int64_t limit = settings().memory_limit;
  const std::int64_t usual = std::max(batch_size, std::min<std::int64_t>((4 << 20) / values, 16384));
  const std::int64_t samples = limit > 0 ? std::clamp<std::int64_t>(limit / 256 / values, 1, usual) : usual;
  return Dataset(random_inputs(model, shapes, samples), random_targets(model, outputs, samples));
}

std::vector<Shape> sample_shapes(const Model& model, const std::vector<Shape>& given) {
  if (!given.empty()) {
    check_one_per_input(model, "--input-shape", given.size());
    return given;
  }
  std::vector<Shape> shapes(model.input().size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    shapes[i] = model.input()[i].shape().erase(0);
    if (std::ranges::count(shapes[i], any_size) > 0) {
      throw UsageError("the model leaves a length open, in " + inputs_text(model) + "; give --input-shape");
    }
  }
  return shapes;
}

struct Batch {
  std::vector<Tensor> x, outputs;
};

/// The inputs shrink with the batch, so a size that an error names is tried with its own.
Batch first_batch(const Model& model, const std::vector<Shape>& shapes, std::int64_t batch_size, bool bytes) {
  const auto predicted = [&](std::int64_t size) {
    const std::vector<Tensor> x = random_inputs(model, shapes, size, bytes);
    return Batch{x, model.predict_all(x, {.batch_size = size})};
  };
  try {
    return predicted(batch_size);
  } catch (const OutOfMemoryError& error) {
    detail::fail_with_batch_advice(error, model, batch_size, predicted);
  }
}

/// For a file that holds none: cross-entropy for outputs that are probabilities, else the squared error.
std::vector<std::string> likely_losses(const std::vector<Tensor>& outputs) {
  std::vector<std::string> losses;
  for (const Tensor& output : outputs) {
    const bool is_distribution =
        output.rank() > 1 && output.shape()[-1] > 1 && max(abs(sum(output, -1) - 1)).item() < 1e-3;
    losses.emplace_back(is_distribution ? "sparse_categorical_crossentropy" : "mean_squared_error");
  }
  detail::notice("the model has no loss, so this times " + detail::join(losses) + "; --loss names another");
  return losses;
}

Profile profile_step(Model& model, std::vector<Tensor> x, const std::vector<Tensor>& outputs, bool trains) {
  x = detail::encoded_inputs(model, x);
  if (!trains) return detail::prediction_graph(model, x).profile(x);
  const std::vector<Tensor> y = random_targets(model, outputs, x.front().shape()[0]);
  const Graph step = model.training_graph(x, y);
  x.insert(x.end(), y.begin(), y.end());
  return step.profile(x);
}

struct BenchResult {
  bool trains;
  std::int64_t batch_size;
  std::int64_t steps;
  std::vector<double> seconds;  ///< Of each round, sorted.

  double step_us(std::size_t round = timed_rounds / 2) const {
    return seconds[round] * 1e6 / static_cast<double>(steps);
  }
  double samples_per_second() const { return static_cast<double>(batch_size) * 1e6 / step_us(); }
};

void print_bench_json(const BenchResult& result, const Model& model) {
  const Settings current = settings();
  const std::string precision = model.device().is_cpu() ? "fp32" : current.precision;
  print_json({{"step_us", result.step_us()},
              {"min_step_us", result.step_us(0)},
              {"max_step_us", result.step_us(timed_rounds - 1)},
              {"samples_per_second", json_number(result.samples_per_second())},
              {"mode", result.trains ? "train" : "predict"},
              {"batch_size", result.batch_size},
              {"steps", result.steps},
              {"rounds", timed_rounds},
              {"peak_bytes", model.device().memory().peak_bytes},
              {"device", model.device().name()},
              {"precision", current.floatx == DType::float64 ? "float64" : precision},
              {"threads", current.threads > 0 ? current.threads : detail::usable_cores()},
              {"description", model.device().description()}});
}

void print_bench_text(const BenchResult& result, const Model& model) {
  using detail::fixed_text;
  std::cout << detail::text(result.trains ? "Training" : "Predicting", " in batches of ", result.batch_size, " on ",
                            model.device().description(), "\nstep_us: ", fixed_text(result.step_us(), 1), " (",
                            fixed_text(result.samples_per_second(), 0), " samples/s), the median of ", timed_rounds,
                            " rounds of ", result.steps, " steps, from ", fixed_text(result.step_us(0), 1), " to ",
                            fixed_text(result.step_us(timed_rounds - 1), 1), '\n');
}

}  // namespace

void run_bench(const Invocation& invocation) {
  bool trains = false;
  bool json = false;
  bool profiles = false;
  bool bytes = false;
  std::optional<std::int64_t> batch_flag;
  std::optional<std::int64_t> steps;
  std::vector<Shape> given_shapes;
  CompileFlags compile;
  ComputeFlags compute;
  const std::vector<Flag> flags{
      switch_flag("--train", "time training steps, as fit runs them", trains),
      count_flag("--batch-size", "samples in a step; 32 by default", batch_flag),
      count_flag("--steps", "in each of the 5 rounds; by default what takes 0.3 s", steps),
      {"--input-shape", "H,W,C", "of one sample, if the model leaves it open; repeat it for each input",
       [&](const std::string& value) { given_shapes.emplace_back(parse_lengths(value)); }},
      switch_flag("--bytes", "predict from bytes, as pictures are, in place of floats", bytes),
      switch_flag("--json", "print one JSON object; all else goes to standard error", json),
      switch_flag("--profile", "also time each kernel of a step against its floor", profiles)};
  const std::optional<Arguments> arguments = invocation.read(
      {.usage = "oribi bench MODEL [flags]",
       .about = "Times prediction, or training, on random data, after a warm-up and until the device is\n"
                "done. It reports step_us, the microseconds for one batch. MODEL is not changed.",
       .flags = flags + compute.flags() + compile.flags(),
       .takes_operands = true});
  if (!arguments) return;
  check_operands(*arguments, {"MODEL"});
  for (const Flag& flag : compile.flags()) {
    if (!trains && arguments->has(flag.name)) throw UsageError(flag.name + " needs --train");
  }
  if (trains && bytes) throw UsageError("--bytes cannot go with --train");
  compute.apply();

  Model model = open_model(arguments->operands().front());
  const std::int64_t batch_size = batch_flag.value_or(32);
  const std::vector<Shape> shapes = sample_shapes(model, given_shapes);
  // Training needs only the outputs' shapes, and should be the one to run out of memory.
  const auto [x, outputs] = first_batch(model, shapes, trains ? 1 : batch_size, bytes);
  if (trains) {
    if (compile.losses.empty() && !has_loss(model)) compile.losses = likely_losses(outputs);
    compile.apply(model);
  }
  const RoundTimer timer = trains ? training_timer(model, training_pool(model, shapes, outputs, batch_size), batch_size)
                                  : prediction_timer(model, x, outputs);
  if (!steps) steps = steps_in(0.3, timer, batch_size);
  BenchResult result{trains, batch_size, *steps, timer(*steps, timed_rounds)};
  std::ranges::sort(result.seconds);
  (json ? print_bench_json : print_bench_text)(result, model);
  if (profiles) {
    const Profile profile = profile_step(model, trains ? random_inputs(model, shapes, batch_size) : x, outputs, trains);
    (json ? std::cerr : std::cout) << '\n' << printable_lines(profile.to_string());
  }
}

}  // namespace oribi::cli
