#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iostream>
#include <numeric>
#include <sstream>

#include "oribi/autograd.hpp"
#include "oribi/detail/debug.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/graph.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

// Of the root mean square error, relative to the expected values'. tf32 errs by about 3e-4, so it fails as fp32.
constexpr double fp32_tolerance = 2e-5;
constexpr double tf32_tolerance = 2e-3;
// bf16 has three bits fewer than tf32, and also rounds what lies between ops.
constexpr double bf16_tolerance = 1.2e-2;
constexpr double float64_tolerance = 1e-11;
/// One value may err by this many tolerances.
constexpr double outlier_factor = 20;
/// Above this many input values, a row is there for its tiling: finite differences would add only time.
constexpr std::int64_t small_row = 30000;
constexpr std::uint64_t dropout_seed = 7;

using Tensors = std::vector<Tensor>;
using Clock = std::chrono::steady_clock;

bool prints_timings() { return detail::environment("ORIBI_TEST_TIMINGS").value_or("0") != "0"; }

Tensor draw(const Argument& argument, Random& random) {
  const std::int64_t count = argument.shape.size();
  const double span = argument.high - argument.low;
  std::vector<double> values;
  for (const std::int64_t rank : random.permutation(count)) {
    values.push_back(is_floating(argument.dtype)
                         ? argument.low + span * (static_cast<double>(rank) + random.uniform(0.1, 0.4)) /
                                              static_cast<double>(count)
                         : std::floor(random.uniform(argument.low, argument.high)));
  }
  return cast(Tensor(argument.shape, values), argument.dtype);
}

/// A copy on `device`, if `shifted` as a view that starts one element into its memory.
Tensor place(const Tensor& x, const Device& device, bool shifted) {
  if (!shifted) return x.clone().to(device);
  const Tensor longer = concatenate({zeros({1}, x.dtype()), reshape(x, {x.size()})}).to(device);
  return reshape(longer.rows(1, x.size() + 1), x.shape());
}

double dot(const Tensor& a, const Tensor& b) {
  const std::vector<double> first = a.values();
  const std::vector<double> second = b.values();
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

struct Expected {
  Shape shape;
  std::vector<double> values;
  double scale;

  explicit Expected(const Tensor& x) : shape(x.shape()), values(x.values()) {
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    // A few values can all be small by chance, and a gradient can be zero but for rounding.
    scale = std::max(std::sqrt(squares / static_cast<double>(values.size())), values.size() < 16 ? 0.5 : 1e-6);
  }

  /// What is wrong with `actual`, or "".
  std::string fault(const Tensor& actual, double tolerance) const {
    if (actual.shape() != shape) return "has shape " + actual.shape().to_string() + ", not " + shape.to_string();
    if (!is_floating(actual.dtype())) tolerance = 0;
    const std::vector<double> got = actual.values();
    double squares = 0;
    std::size_t wrong = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      const double error = std::abs(got[i] - values[i]);
      squares += error * error;
      const bool is_close = error <= outlier_factor * tolerance * (scale + std::abs(values[i]));
      if (!is_close && wrong++ == 0) first = i;
    }
    const double error = std::sqrt(squares / static_cast<double>(got.size())) / scale;
    if (wrong == 0 && error <= tolerance) return "";
    std::ostringstream text;
    text << shape << ": relative error " << error << " (limit " << tolerance << "); " << wrong << " of " << got.size()
         << " values far off; value " << first << " is " << got[first] << ", not " << values[first];
    return text.str();
  }
};

/// One way to run a row.
struct Way {
  bool traced = false;
  bool shifted = false;
  bool with_gradients = true;
  bool float64 = false;

  std::string name() const {
    return std::string(traced ? "traced" : "eager") + (shifted ? ", unaligned" : "") +
           (with_gradients ? "" : ", forward only") + (float64 ? ", float64" : "");
  }
};

class RowCheck {
 public:
  explicit RowCheck(const Row& row) : row_(row), label_(row.name) {
    for (const Argument& argument : row.arguments) {
      inputs_.push_back(draw(argument, random_));
      label_ += " " + argument.shape.to_string();
      input_size_ += argument.shape.size();
    }
  }

  void run() {
    if (!attempt("float64 reference", [&] { prepare_reference(0.02); })) return;
    if (input_size_ <= small_row) attempt("finite differences", [&] { check_finite_differences(); });
    if (default_device() == Device()) {
      check_on_cpu();
    } else if (is_opencl()) {
      check_on_opencl();
    } else {
      check_on_gpu();
    }
  }

  /// Such as "conv2d (1, 5, 5, 3) (3, 3, 3, 8): eager 40 us, traced 31 us", for forward and backward together.
  std::string timings() const { return label_ + ":" + timings_; }

 private:
  bool attempt(const std::string& what, const std::function<void()>& action) const {
    try {
      action();
      return true;
    } catch (const std::exception& error) {
      FAIL_CHECK(label_, " [", what, "] threw: ", std::string(error.what()));
      return false;
    }
  }

  Tensors widened() const {
    Tensors wide;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      wide.push_back(row_.arguments[i].is_index ? inputs_[i] : cast(inputs_[i], DType::float64));
    }
    return wide;
  }

  static Tensor evaluate(const RowFunction& function, const Tensors& inputs) {
    return function({inputs, SeedGenerator(dropout_seed, Device())});
  }

  /// The result, then the gradients. The last of `arguments` is the result's gradient.
  Tensors differentiate(Arguments arguments, bool with_gradients) const {
    const Tensor upstream = arguments.tensors.back();
    arguments.tensors.pop_back();
    Tensors sources;
    for (std::size_t i = 0; with_gradients && i < inputs_.size(); ++i) {
      if (row_.arguments[i].has_gradient) sources.push_back(arguments[i].set_requires_grad());
    }
    const Tensor result = row_.function(arguments);
    Tensors results = sources.empty() ? Tensors{} : gradients(result, sources, upstream);
    results.insert(results.begin(), result);
    return results;
  }

  /// No gradient flows into results that are closer to a kink than `margin`.
  void prepare_reference(double margin) {
    const Tensor result = evaluate(row_.function, widened());
    // Off centre, so that sums of it do not cancel.
    upstream_ = random_.uniform_tensor(result.shape(), -1, 1.5);
    if (row_.kink_distance) {
      upstream_ = upstream_ * cast(greater(evaluate(row_.kink_distance, widened()), margin), DType::float32);
      CHECK_MESSAGE(mean(not_equal(upstream_, 0)).item() > 0.5, label_, ": most results lie on a kink");
    }
    Tensors inputs = widened();
    inputs.push_back(cast(upstream_, DType::float64));
    reference_ = differentiate({inputs, SeedGenerator(dropout_seed, Device())}, true);
    expected_.clear();
    for (const Tensor& tensor : reference_) expected_.emplace_back(tensor);
    if (row_.definition) compare("definition", {evaluate(row_.definition, widened())}, float64_tolerance);
  }

  /// Along one random direction for each argument.
  void check_finite_differences() {
    constexpr double step = 1e-6;
    std::size_t next = 1;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!row_.arguments[i].has_gradient) continue;
      const Tensor direction = random_.uniform_tensor(inputs_[i].shape(), -1, 1, DType::float64);
      const auto moved = [&](double distance) {
        Tensors inputs = widened();
        inputs[i] = inputs[i] + direction * distance;
        return evaluate(row_.function, inputs);
      };
      const double measured = dot(moved(step) - moved(-step), upstream_) / (2 * step);
      const Tensor& gradient = reference_[next++];
      const double claimed = dot(gradient, direction);
      CHECK_MESSAGE(std::abs(measured - claimed) <= 1e-6 * (1 + std::sqrt(dot(gradient, gradient))), label_,
                    ": float64 gradient ", i, " gives ", claimed, ", finite differences ", measured);
    }
  }

  void compare(const std::string& what, const Tensors& results, double tolerance) const {
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string fault = expected_.at(i).fault(results[i], tolerance);
      const std::string part = i == 0 ? "result" : "gradient " + std::to_string(i - 1);
      CHECK_MESSAGE(fault.empty(), label_, " [", what, "] ", part, " ", fault);
    }
  }

  /// Runs it on the default device and compares.
  Tensors check(const Way& way, const std::string& settings = "", double tolerance = fp32_tolerance) {
    const std::string what = way.name() + settings;
    Tensors results;
    attempt(what, [&] {
      Tensors inputs = way.float64 ? widened() : inputs_;
      inputs.push_back(way.float64 ? cast(upstream_, DType::float64) : upstream_);
      for (Tensor& input : inputs) input = place(input, default_device(), way.shifted);
      const SeedGenerator generator(dropout_seed);
      const Tensor first_state = generator.state().clone();
      const auto function = [&](const Tensors& given) {
        return differentiate({given.empty() ? inputs : given, generator}, way.with_gradients);
      };
      // A graph copies its inputs, so only tensors that it captures reach its kernels unaligned.
      const Tensors given = way.shifted ? Tensors{} : inputs;
      TensorFunction call = function;
      if (way.traced) {
        const Graph graph = trace(function, given);
        kernels_ = graph.kernels();
        call = graph;
      }
      compare(what, results = call(given), tolerance);
      if (way.shifted || !way.with_gradients || way.float64 || (!way.traced && !prints_timings())) return;
      generator.state().assign(first_state);
      const Clock::time_point start = Clock::now();
      results = call(given);
      reshape(results.back(), {-1})[0].item();
      const auto elapsed = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
      timings_ += " " + what + " " + std::to_string(elapsed.count()) + " us;";
      compare(what + ", second run", results, tolerance);
    });
    return results;
  }

  void check_every_way(const std::string& settings) {
    check({}, settings);
    check({.shifted = true}, settings);
    if (expected_.size() > 1) check({.traced = true, .with_gradients = false}, settings);
    check({.traced = true}, settings);
  }

  void check_on_cpu() {
    check_every_way("");
    for (const std::string& part : row_.fused) {
      const std::string names =
          std::accumulate(kernels_.begin(), kernels_.end(), std::string(),
                          [](std::string all, const std::string& name) { return all.append(name).append("; "); });
      CHECK_MESSAGE(names.find(part) != std::string::npos, label_, ": no '", part, "' among ", names);
    }
    if (input_size_ <= small_row) check({.traced = true, .float64 = true}, "", float64_tolerance);

    Tensors first;
    for (const int threads : {1, 2, 3}) {
      const ScopedSettings scope({.threads = threads});
      const Tensors results = check({.traced = true, .shifted = true}, ", threads " + std::to_string(threads));
      if (threads == 1) first = results;
      CHECK_MESSAGE(same_bits(results, first), label_, ": the bits change with ", threads, " threads");
    }
  }

  void check_on_opencl() {
    check_every_way("");
    const Tensors first = check({.traced = true, .shifted = true});
    CHECK_MESSAGE(same_bits(check({.traced = true, .shifted = true}), first), label_, ": the bits change between runs");
    if (input_size_ <= small_row && has_float64()) check({.traced = true, .float64 = true}, "", float64_tolerance);
    const ScopedSettings rounded({.precision = "tf32"});
    if (row_.uses == Uses::nothing || default_device().description().find("only has fp32") != std::string::npos) return;
    check({.shifted = true}, ", tf32", tf32_tolerance);
    check({.traced = true}, ", tf32", tf32_tolerance);
  }

  void check_on_gpu() {
    const std::string chosen = settings().cudnn;
    const bool tries_both = row_.uses == Uses::conv && chosen == "auto";
    for (const std::string& cudnn : tries_both ? std::vector<std::string>{"off", "on"} : std::vector{chosen}) {
      const ScopedSettings scope({.cudnn = cudnn});
      const std::string name = row_.uses == Uses::conv ? ", cudnn " + cudnn : "";
      // cuDNN's plans are slow to build, so it gets only the two ways that differ most.
      if (row_.uses == Uses::conv && cudnn == "on") {
        check({.shifted = true}, name);
        check({.traced = true}, name);
      } else {
        check_every_way(name);
        check({.traced = true, .shifted = true}, name);
      }
      if (row_.uses == Uses::nothing) continue;
      const ScopedSettings rounded({.precision = "tf32"});
      check({.shifted = true}, name + ", tf32", tf32_tolerance);
      check({.traced = true}, name + ", tf32", tf32_tolerance);
    }
    if (tries_both && !row_.fused.empty()) check({.traced = true}, ", cudnn auto");
    if (default_device().name().starts_with("cuda")) check({.traced = true, .float64 = true}, "", float64_tolerance);
    if (row_.uses == Uses::conv)
      check_in_bf16(tries_both ? std::vector<std::string>{"off", "on"} : std::vector{chosen});
    if (row_.uses == Uses::matmul) check_in_bf16({chosen});
  }

  void check_in_bf16(const std::vector<std::string>& cudnn_settings) {
    if (row_.kink_distance) prepare_reference(0.08);
    for (const std::string& cudnn : cudnn_settings) {
      const ScopedSettings rounded({.cudnn = cudnn, .precision = "bf16"});
      check({.shifted = true}, ", cudnn " + cudnn + ", bf16", bf16_tolerance);
      check({.traced = true}, ", cudnn " + cudnn + ", bf16", bf16_tolerance);
    }
  }

  const Row& row_;
  std::string label_;
  Random random_{1};
  Tensors inputs_;
  std::int64_t input_size_ = 0;
  Tensor upstream_;
  Tensors reference_;
  std::vector<Expected> expected_;
  std::vector<std::string> kernels_;  ///< Of the latest trace.
  std::string timings_;
};

}  // namespace

void check_rows(const std::vector<Row>& rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    SUBCASE((rows[i].name + " #" + std::to_string(i)).c_str()) {
      const Clock::time_point start = Clock::now();
      detail::poison_new_memory(true);
      RowCheck check(rows[i]);
      check.run();
      detail::poison_new_memory(false);
      const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
      if (prints_timings()) std::cout << check.timings() << " all checks " << elapsed.count() << " ms\n" << std::flush;
    }
  }
}

}  // namespace oribi::testing
