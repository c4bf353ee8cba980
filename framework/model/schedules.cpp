#include "oribi/schedules.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/ops.hpp"

namespace oribi {
namespace {

// Each of these checks its settings as it reads them.

double rate_in(const Config& settings, const char* key) {
  return detail::checked_not_negative(key, settings[key].as_number());
}

double rate_in(const Config& settings, const char* key, double otherwise) {
  return settings.has(key) ? rate_in(settings, key) : otherwise;
}

/// Real files hold fractions here, such as samples / batch size.
double decay_steps_in(const Config& settings, const char* key = "decay_steps") {
  return detail::checked_positive(key, settings[key].as_number());
}

Tensor periods_at(const Config& settings, const Tensor& step) {
  const Tensor periods = step / decay_steps_in(settings);
  return settings.get("staircase", false).as_bool() ? floor(periods) : periods;
}

Tensor exponential_decay(const Config& settings, const Tensor& step) {
  return power(rate_in(settings, "decay_rate"), periods_at(settings, step)) *
         rate_in(settings, "initial_learning_rate");
}

Tensor inverse_time_decay(const Config& settings, const Tensor& step) {
  return rate_in(settings, "initial_learning_rate") /
         affine(periods_at(settings, step), rate_in(settings, "decay_rate"), 1);
}

Tensor polynomial_decay(const Config& settings, const Tensor& step) {
  const PolynomialDecayOptions usual;
  const double end = rate_in(settings, "end_learning_rate", usual.end_learning_rate);
  const Tensor periods = step / decay_steps_in(settings);
  const Tensor done =
      settings.get("cycle", usual.cycle).as_bool() ? periods / maximum(-floor(-periods), 1) : minimum(periods, 1);
  return affine(power(1 - done, rate_in(settings, "power", usual.power)),
                rate_in(settings, "initial_learning_rate") - end, end);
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
  const double alpha = rate_in(settings, "alpha", 0);
  const double warmup = rate_in(settings, "warmup_steps", 0);
  if (warmup > 0 && !settings.has("warmup_target")) detail::fail("warmup_steps needs a warmup_target");
  const double peak = rate_in(settings, "warmup_target", initial);
  const double length = decay_steps_in(settings);
  const Tensor wave = cos(minimum(step - warmup, length) * (std::numbers::pi / length));
  const Tensor decayed = affine(wave, peak * (1 - alpha) / 2, peak * (1 + alpha) / 2);
  return warmup == 0 ? decayed : where(less(step, warmup), affine(step, (peak - initial) / warmup, initial), decayed);
}

Tensor cosine_decay_restarts(const Config& settings, const Tensor& step) {
  const CosineDecayRestartsOptions usual;
  const double initial = rate_in(settings, "initial_learning_rate");
  const double alpha = rate_in(settings, "alpha", usual.alpha);
  const double stretch = detail::checked_positive("t_mul", rate_in(settings, "t_mul", usual.t_mul));
  const Tensor periods = step / decay_steps_in(settings, "first_decay_steps");
  Tensor restarts = floor(periods);
  Tensor done = periods - restarts;
  if (stretch != 1) {
    constexpr double nudge = 1e-12;  // At a restart the logarithm may round to just under a whole number.
    const Tensor growth = affine(periods, stretch - 1, 1);
    restarts = floor(affine(log(growth), 1 / std::log(stretch), nudge));
    done = (growth / power(stretch, restarts) - 1) / (stretch - 1);
  }
  const Tensor wave = power(rate_in(settings, "m_mul", usual.m_mul), restarts) * (cos(done * std::numbers::pi) + 1);
  return affine(wave, initial * (1 - alpha) / 2, initial * alpha);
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
  const auto& schedules = detail::lasting([] {
    return std::map<std::string, decltype(&cosine_decay)>{
        {"CosineDecay", cosine_decay},           {"CosineDecayRestarts", cosine_decay_restarts},
        {"ExponentialDecay", exponential_decay}, {"InverseTimeDecay", inverse_time_decay},
        {"PolynomialDecay", polynomial_decay},   {"PiecewiseConstantDecay", piecewise_constant_decay}};
  });
  return detail::choose("schedule", config_["class_name"].as_string(), schedules)(config_["config"],
                                                                                  cast(steps_done, DType::float64));
}

double LearningRate::operator()(std::int64_t steps_done) const {
  return (*this)(full({}, static_cast<double>(steps_done), DType::float64)).item();
}

ExponentialDecay::ExponentialDecay(double initial_learning_rate, std::int64_t decay_steps, double decay_rate,
                                   const DecayOptions& options)
    : LearningRate(schedule_of("ExponentialDecay", {{"initial_learning_rate", initial_learning_rate},
                                                    {"decay_steps", decay_steps},
                                                    {"decay_rate", decay_rate},
                                                    {"staircase", options.staircase}})) {}

InverseTimeDecay::InverseTimeDecay(double initial_learning_rate, std::int64_t decay_steps, double decay_rate,
                                   const DecayOptions& options)
    : LearningRate(schedule_of("InverseTimeDecay", {{"initial_learning_rate", initial_learning_rate},
                                                    {"decay_steps", decay_steps},
                                                    {"decay_rate", decay_rate},
                                                    {"staircase", options.staircase}})) {}

PolynomialDecay::PolynomialDecay(double initial_learning_rate, std::int64_t decay_steps,
                                 const PolynomialDecayOptions& options)
    : LearningRate(schedule_of("PolynomialDecay", {{"initial_learning_rate", initial_learning_rate},
                                                   {"decay_steps", decay_steps},
                                                   {"end_learning_rate", options.end_learning_rate},
                                                   {"power", options.power},
                                                   {"cycle", options.cycle}})) {}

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

CosineDecayRestarts::CosineDecayRestarts(double initial_learning_rate, std::int64_t first_decay_steps,
                                         const CosineDecayRestartsOptions& options)
    : LearningRate(schedule_of("CosineDecayRestarts", {{"initial_learning_rate", initial_learning_rate},
                                                       {"first_decay_steps", first_decay_steps},
                                                       {"t_mul", options.t_mul},
                                                       {"m_mul", options.m_mul},
                                                       {"alpha", options.alpha}})) {}

}  // namespace oribi
