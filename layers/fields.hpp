// Options as config keys. A layer lists its fields once, for both `config` and `from_config`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/layer.hpp"
#include "oribi/layers/option_values.hpp"
#include "oribi/ops.hpp"

namespace oribi::detail {

void read_value(const Config& config, bool& value);
void read_value(const Config& config, int& value);
void read_value(const Config& config, std::int64_t& value);
void read_value(const Config& config, std::uint64_t& value);
void read_value(const Config& config, double& value);
void read_value(const Config& config, std::string& value);
void read_value(const Config& config, Shape& value);
void read_value(const Config& config, Size2D& value);
void read_value(const Config& config, Axes& value);
void read_value(const Config& config, Initializer& value);
void read_value(const Config& config, Regularizer& value);
void read_value(const Config& config, Numbers& value);
void read_value(const Config& config, Margin& value);
void read_value(const Config& config, Margins2D& value);
void read_value(const Config& config, Factor& value);
template <class T>
void read_value(const Config& config, std::optional<T>& value) {
  read_value(config, value.emplace(0));
}

template <class T>
Config value_config(const T& value) {
  return value;
}
Config value_config(const Axes& value);
Config value_config(const Initializer& value);
Config value_config(const Regularizer& value);
Config value_config(const Numbers& value);
Config value_config(const Margin& value);
Config value_config(const Margins2D& value);
Config value_config(const Factor& value);
template <class T>
Config value_config(const std::optional<T>& value) {
  return value ? value_config(*value) : Config();
}

/// A key of a config, and the variable that holds its value.
class Field {
 public:
  template <class T>
  Field(const char* key, T& value)
      : key_(key),
        value_(&value),
        read_([](const Config& config, void* place) { read_value(config, *static_cast<T*>(place)); }),
        write_([](const void* place) { return value_config(*static_cast<const T*>(place)); }) {}

  /// Leaves the variable as it is if the key is absent or null.
  void read(const Config& config) const;
  void read_required(const Config& config) const;
  Config added_to(const Config& config) const { return config.with(key_, write_(value_)); }

 private:
  const char* key_;
  void* value_;
  void (*read_)(const Config&, void*);
  Config (*write_)(const void*);
};

using Fields = std::vector<Field>;

template <class Options>
Options read_options(const Config& config, Fields (*fields)(Options&)) {
  Options options;
  for (const Field& field : fields(options)) field.read(config);
  return options;
}

template <class Options>
Config with_options(Config config, Options options, Fields (*fields)(Options&)) {
  for (const Field& field : fields(options)) config = field.added_to(config);
  return config;
}

/// The value of a key that has no default.
template <class T>
T read_argument(const Config& config, const char* key) {
  T value(0);
  Field(key, value).read_required(config);
  return value;
}

template <class T>
T read_argument(const Config& config, const char* key, T otherwise) {
  Field(key, otherwise).read(config);
  return otherwise;
}

/// Keras writes the sizes of its 1D layers as lists of one.
inline Config list_of_one(std::int64_t number) { return Config::array({number}); }

/// `fields`, and those of a layer that has a kernel, a bias and an activation.
template <class Options>
Fields with_kernel_fields(Options& options, Fields fields) {
  fields.insert(fields.end(), {{"activation", options.activation},
                               {"use_bias", options.use_bias},
                               {"kernel_initializer", options.kernel_initializer},
                               {"bias_initializer", options.bias_initializer},
                               {"kernel_regularizer", options.kernel_regularizer},
                               {"bias_regularizer", options.bias_regularizer}});
  return fields;
}

}  // namespace oribi::detail
