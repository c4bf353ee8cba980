#include "oribi/initializers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"

namespace oribi {
namespace {

using Values = std::vector<double>;

template <class Draw>
Values drawn_values(const Shape& shape, const Config& settings, Draw draw) {
  Random random = settings.has("seed") ? Random(settings["seed"].as_integer()) : Random();
  Values values(shape.size());
  std::ranges::generate(values, [&] { return draw(random); });
  return values;
}

Values variance_scaling(const Shape& shape, const Config& settings) {
  const double count = std::max(1.0, static_cast<double>(shape.size()));
  const auto fan_without = [&](int axis) {
    return shape.rank() < 2 ? count : count / static_cast<double>(shape[axis]);
  };
  const double fan_in = fan_without(-1);
  const double fan_out = fan_without(-2);
  const std::map<std::string, double> fans{
      {"fan_in", fan_in}, {"fan_out", fan_out}, {"fan_avg", (fan_in + fan_out) / 2}};
  const double stddev = std::sqrt(settings["scale"].as_number() / fans.at(settings["mode"].as_string()));

  const std::string& distribution = settings["distribution"].as_string();
  if (distribution == "uniform") {
    const double limit = std::sqrt(3 * stddev * stddev);
    return drawn_values(shape, settings, [&](Random& random) { return random.uniform(-limit, limit); });
  }
  if (distribution == "untruncated_normal") {
    return drawn_values(shape, settings, [&](Random& random) { return random.normal(0, stddev); });
  }
  constexpr double truncated_stddev = 0.87962566103423978;  // Of a unit normal cut off at -2 and 2.
  return drawn_values(shape, settings,
                      [&](Random& random) { return random.truncated_normal(0, stddev / truncated_stddev); });
}

/// Gram-Schmidt on normal vectors, which gives the Q of a QR decomposition with a positive diagonal.
Values orthogonal(const Shape& shape, const Config& settings) {
  if (shape.rank() < 2) detail::fail("Orthogonal needs a weight with 2 or more axes, not shape ", shape);
  const std::int64_t columns = shape[-1];
  const std::int64_t rows = shape.erase(-1).size();
  const std::int64_t length = std::max(rows, columns);
  Values basis = drawn_values(shape, settings, [](Random& random) { return random.normal(); });
  for (auto vector = basis.begin(); vector != basis.end(); vector += length) {
    for (auto earlier = basis.begin(); earlier != vector; earlier += length) {
      const double overlap = std::inner_product(vector, vector + length, earlier, 0.0);
      std::transform(vector, vector + length, earlier, vector, [&](double a, double b) { return a - overlap * b; });
    }
    const double norm = std::sqrt(std::inner_product(vector, vector + length, vector, 0.0));
    std::for_each(vector, vector + length, [&](double& value) { value /= norm; });
  }
  const double gain = settings["gain"].as_number();
  Values values(basis.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = gain * basis[rows < columns ? i : (i % columns) * rows + i / columns];
  }
  return values;
}

Values identity(const Shape& shape, const Config& settings) {
  if (shape.rank() != 2) detail::fail("Identity needs a weight with 2 axes, not shape ", shape);
  Values values(shape.size());
  for (std::int64_t i = 0; i < std::min(shape[0], shape[1]); ++i)
    values[i * shape[1] + i] = settings["gain"].as_number();
  return values;
}

/// Draws with a method of Random that takes two numbers, which the settings hold under these keys.
auto two_parameter_draw(double (Random::*method)(double, double), const char* first, const char* second) {
  return [=](const Shape& shape, const Config& settings) {
    const double a = settings[first].as_number();
    const double b = settings[second].as_number();
    return drawn_values(shape, settings, [&](Random& random) { return (random.*method)(a, b); });
  };
}

const std::map<std::string, std::function<Values(const Shape&, const Config&)>>& initializer_classes() {
  return detail::lasting([] {
    return std::map<std::string, std::function<Values(const Shape&, const Config&)>>{
        {"Constant", [](const Shape& shape,
                        const Config& settings) { return Values(shape.size(), settings["value"].as_number()); }},
        {"Identity", identity},
        {"Orthogonal", orthogonal},
        {"RandomNormal", two_parameter_draw(&Random::normal, "mean", "stddev")},
        {"RandomUniform", two_parameter_draw(&Random::uniform, "minval", "maxval")},
        {"TruncatedNormal", two_parameter_draw(&Random::truncated_normal, "mean", "stddev")},
        {"VarianceScaling", variance_scaling}};
  });
}

Config normal_settings(const initializers::NormalOptions& options) {
  return {{"mean", options.mean},
          {"stddev", detail::checked_not_negative("an initializer's stddev", options.stddev)},
          {"seed", options.seed}};
}

const std::map<std::string, Initializer>& named_initializers() {
  using namespace initializers;
  return detail::lasting([] {
    return std::map<std::string, Initializer>{{"constant", Zeros()},
                                              {"glorot_normal", GlorotNormal()},
                                              {"glorot_uniform", GlorotUniform()},
                                              {"he_normal", HeNormal()},
                                              {"he_uniform", HeUniform()},
                                              {"identity", Identity()},
                                              {"lecun_normal", LecunNormal()},
                                              {"lecun_uniform", LecunUniform()},
                                              {"normal", RandomNormal()},
                                              {"ones", Ones()},
                                              {"orthogonal", Orthogonal()},
                                              {"random_normal", RandomNormal()},
                                              {"random_uniform", RandomUniform()},
                                              {"truncated_normal", TruncatedNormal()},
                                              {"uniform", RandomUniform()},
                                              {"variance_scaling", VarianceScaling()},
                                              {"zeros", Zeros()}};
  });
}

/// Keras names an initializer as "he_normal" or "HeNormal", and one class as "OrthogonalInitializer".
const Initializer& initializer_by_any_name(const std::string& name) {
  std::string plain = detail::snake_case(name);
  if (const std::string_view suffix = "_initializer"; plain.ends_with(suffix))
    plain.erase(plain.size() - suffix.size());
  return detail::choose("initializer", named_initializers().contains(plain) ? plain : name, named_initializers());
}

}  // namespace

Initializer::Initializer(const std::string& name) : Initializer(initializer_by_any_name(name)) {}

// The saved weights replace whatever an initializer gives, so any built-in one can stand in for the user's in a file.
Initializer::Initializer(Function function) : config_(initializers::Zeros().config()), function_(std::move(function)) {}

Initializer detail::make_initializer(const std::string& class_name, const Config& settings) {
  if (class_name == "VarianceScaling") {
    checked_positive("VarianceScaling: scale", settings["scale"].as_number());
    check_choice("mode", settings["mode"].as_string(), {"fan_in", "fan_out", "fan_avg"});
    check_choice("distribution", settings["distribution"].as_string(),
                 {"truncated_normal", "untruncated_normal", "uniform"});
  }
  const auto& values = initializer_classes().at(class_name);
  Initializer initializer;
  initializer.config_ = {{"class_name", class_name}, {"config", settings}};
  initializer.function_ = [=](const Shape& shape) { return Tensor(shape, values(shape, settings)); };
  return initializer;
}

Initializer Initializer::from_config(const Config& config) {
  if (config.is_string()) return config.as_string();
  const Config& defaults = initializer_by_any_name(config["class_name"].as_string()).config();
  const Config given = config.get("config", Config::object());
  Config settings = defaults["config"];
  for (const auto& [key, value] : defaults["config"].members()) settings = settings.with(key, given.get(key, value));
  if (settings.get("distribution", "") == "normal") settings = settings.with("distribution", "truncated_normal");
  return detail::make_initializer(defaults["class_name"].as_string(), settings);
}

Tensor Initializer::operator()(const Shape& shape, DType dtype) const {
  const Tensor values = function_(shape);
  if (values.shape() != shape)
    detail::fail("an initializer gave shape ", values.shape(), " for a weight of shape ", shape);
  return cast(values, dtype);
}

namespace initializers {

Initializer Zeros() { return Constant(0); }
Initializer Ones() { return Constant(1); }
Initializer Constant(double value) { return detail::make_initializer("Constant", {{"value", value}}); }
Initializer Identity(double gain) { return detail::make_initializer("Identity", {{"gain", gain}}); }
Initializer RandomNormal(const NormalOptions& options) {
  return detail::make_initializer("RandomNormal", normal_settings(options));
}
Initializer TruncatedNormal(const NormalOptions& options) {
  return detail::make_initializer("TruncatedNormal", normal_settings(options));
}

Initializer Orthogonal(const OrthogonalOptions& options) {
  return detail::make_initializer("Orthogonal", {{"gain", options.gain}, {"seed", options.seed}});
}

Initializer RandomUniform(const UniformOptions& options) {
  return detail::make_initializer("RandomUniform",
                                  {{"minval", options.minval}, {"maxval", options.maxval}, {"seed", options.seed}});
}

Initializer VarianceScaling(const VarianceScalingOptions& options) {
  return detail::make_initializer("VarianceScaling", {{"scale", options.scale},
                                                      {"mode", options.mode},
                                                      {"distribution", options.distribution},
                                                      {"seed", options.seed}});
}

Initializer GlorotUniform(const SeedOptions& options) {
  return VarianceScaling({1, "fan_avg", "uniform", options.seed});
}
Initializer GlorotNormal(const SeedOptions& options) {
  return VarianceScaling({1, "fan_avg", "truncated_normal", options.seed});
}
Initializer HeUniform(const SeedOptions& options) { return VarianceScaling({2, "fan_in", "uniform", options.seed}); }
Initializer HeNormal(const SeedOptions& options) {
  return VarianceScaling({2, "fan_in", "truncated_normal", options.seed});
}
Initializer LecunUniform(const SeedOptions& options) { return VarianceScaling({1, "fan_in", "uniform", options.seed}); }
Initializer LecunNormal(const SeedOptions& options) {
  return VarianceScaling({1, "fan_in", "truncated_normal", options.seed});
}

}  // namespace initializers
}  // namespace oribi
