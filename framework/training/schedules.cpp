#include "oribi/schedules.hpp"

#include <map>
#include <numbers>

#include "oribi/detail/checks.hpp"
#include "oribi/ops.hpp"

namespace oribi {
namespace {

// Each of these checks its settings as it reads them.

double rate_in(const Config& settings, const char* key) {
  return detail::checked_not_negative(key, settings[key].as_number());
}

double decay_steps_in(const Config& settings) {
  return static_cast<double>(detail::checked_count("decay_steps", settings["decay_steps"].as_integer()));
}

Tensor exponential_decay(const Config& settings, const Tensor& step) {
  const Tensor periods = step / decay_steps_in(settings);
  return power(rate_in(settings, "decay_rate"), settings["staircase"].as_bool() ? floor(periods) : periods) *
         rate_in(settings, "initial_learning_rate");
}

Tensor piecewise_constant_decay(const Config& settings, const Tensor& step) {
  const std::vector<Config>& boundaries = settings["boundaries"].items();
  const std::vector<Config>& values = settings["values"].items();
  if (values.size() != boundaries.size() + 1) {
    detail::fail(boundaries.size(), " boundaries need ", boundaries.size() + 1, " values, not ", values.size());
  }
  const auto value = [&](std::size_t i) { return detail::checked_not_negative("a value", values[i].as_number()); };
  Tensor rate = full({}, value(0), DType::float64, step.device());
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    if (i > 0 && boundaries[i].as_number() <= boundaries[i - 1].as_number()) {
      detail::fail("the boundaries must increase, but are ", settings["boundaries"].to_json());
    }
    rate = where(greater(step, boundaries[i].as_number()), value(i + 1), rate);
  }
  return rate;
}

Tensor cosine_decay(const Config& settings, const Tensor& step) {
  const double initial = rate_in(settings, "initial_learning_rate");
  const double alpha = rate_in(settings, "alpha");
  const double warmup = rate_in(settings, "warmup_steps");
  if (warmup > 0 && !settings.has("warmup_target")) detail::fail("warmup_steps needs a warmup_target");
  const double peak = settings.has("warmup_target") ? rate_in(settings, "warmup_target") : initial;
  const double length = decay_steps_in(settings);
  const Tensor wave = cos(minimum(step - warmup, length) * (std::numbers::pi / length));
  const Tensor decayed = affine(wave, peak * (1 - alpha) / 2, peak * (1 + alpha) / 2);
  return warmup == 0 ? decayed : where(less(step, warmup), affine(step, (peak - initial) / warmup, initial), decayed);
}

LearningRate schedule_of(const char* class_name, const Config& settings) {
  return LearningRate::from_config({{"class_name", class_name}, {"config", settings}});
}

}  // namespace

LearningRate::LearningRate(double rate) : config_(detail::checked_not_negative("the learning rate", rate)) {}

LearningRate LearningRate::from_config(const Config& config) {
  if (!config.is_object()) return config.as_number();
  LearningRate schedule(0);
  schedule.config_ = config;
  try {
    schedule(0);
  } catch (const Error&) {
    detail::rethrow_with_context(config["class_name"].as_string());
  }
  return schedule;
}

Tensor LearningRate::operator()(const Tensor& steps_done) const {
  if (!is_schedule()) return full({}, config_.as_number(), DType::float64, steps_done.device());
  static const std::map<std::string, decltype(&cosine_decay)> schedules{
      {"CosineDecay", cosine_decay},
      {"ExponentialDecay", exponential_decay},
      {"PiecewiseConstantDecay", piecewise_constant_decay}};
  return detail::choose("schedule", config_["class_name"].as_string(), schedules)(config_["config"],
                                                                                  cast(steps_done, DType::float64));
}

double LearningRate::operator()(std::int64_t steps_done) const {
  return (*this)(full({}, static_cast<double>(steps_done), DType::float64)).item();
}

ExponentialDecay::ExponentialDecay(double initial_learning_rate, std::int64_t decay_steps, double decay_rate,
                                   const ExponentialDecayOptions& options)
    : LearningRate(schedule_of("ExponentialDecay", {{"initial_learning_rate", initial_learning_rate},
                                                    {"decay_steps", decay_steps},
                                                    {"decay_rate", decay_rate},
                                                    {"staircase", options.staircase}})) {}

PiecewiseConstantDecay::PiecewiseConstantDecay(const std::vector<std::int64_t>& boundaries,
                                               const std::vector<double>& values)
    : LearningRate(
          schedule_of("PiecewiseConstantDecay", {{"boundaries", Config::array({boundaries.begin(), boundaries.end()})},
                                                 {"values", Config::array({values.begin(), values.end()})}})) {}

CosineDecay::CosineDecay(double initial_learning_rate, std::int64_t decay_steps, const CosineDecayOptions& options)
    : LearningRate(schedule_of("CosineDecay", {{"initial_learning_rate", initial_learning_rate},
                                               {"decay_steps", decay_steps},
                                               {"alpha", options.alpha},
                                               {"warmup_target", options.warmup_target},
                                               {"warmup_steps", options.warmup_steps}})) {}

}  // namespace oribi
