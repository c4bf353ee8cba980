#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "oribi/export.h"
#include "oribi/shape.hpp"

namespace oribi {

/// An immutable JSON value: how layers, optimizers and transforms describe themselves in a model file.
/// `Config{{"units", 10}, {"activation", "relu"}}` is an object. Reading a value as the wrong kind throws.
class ORIBI_API Config {
 public:
  using Member = std::pair<std::string, Config>;

  /// null
  Config() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Config(Number number) {
    if constexpr (std::is_same_v<Number, bool>) {
      *this = from_bool(number);
    } else if constexpr (std::is_integral_v<Number>) {
      *this = from_integer(static_cast<std::int64_t>(number));
    } else {
      *this = from_real(static_cast<double>(number));
    }
  }
  Config(std::string text);
  Config(const char* text) : Config(std::string(text)) {}
  /// An array; `any_size` becomes null.
  Config(const Shape& shape);
  Config(Size2D size);
  template <class T>
  Config(const std::optional<T>& value) : Config(value ? Config(*value) : Config()) {}
  Config(std::initializer_list<Member> members) : Config(object(members)) {}
  static Config object(std::vector<Member> members = {});
  static Config array(std::vector<Config> items = {});

  bool is_null() const { return value_ == nullptr; }
  bool is_number() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;

  bool as_bool() const;
  std::int64_t as_integer() const;
  double as_number() const;
  const std::string& as_string() const;
  Shape as_shape() const;
  Size2D as_size() const;
  const std::vector<Config>& items() const;
  const std::vector<Member>& members() const;

  /// Whether an object has this key with a value other than null.
  bool has(std::string_view key) const;
  /// Throws if the key is missing.
  const Config& operator[](std::string_view key) const;
  /// The key's value, or `otherwise` unless `has(key)`.
  Config get(std::string_view key, const Config& otherwise) const;
  /// A copy of an object with this key set.
  Config with(const std::string& key, const Config& value) const;

  /// Compact, and the same in every locale. Numbers that are not finite become the strings "nan", "inf" and "-inf",
  /// which `as_number` reads.
  std::string to_json() const;
  /// Refuses duplicate keys, more than 64 MiB and more than 64 levels of nesting.
  static Config parse(std::string_view json);

  friend bool operator==(const Config& a, const Config& b) { return a.to_json() == b.to_json(); }

 private:
  struct Value;
  static Config from_bool(bool value);
  static Config from_integer(std::int64_t value);
  static Config from_real(double value);
  template <class T>
  static Config holding(T value);
  template <class T>
  const T* held() const;
  template <class T>
  const T& expect(const char* kind) const;

  std::shared_ptr<const Value> value_;
};

}  // namespace oribi
