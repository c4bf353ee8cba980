#include "oribi/config.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>

#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi {

struct Config::Value {
  std::variant<bool, std::int64_t, double, std::string, std::vector<Config>, std::vector<Member>> held;
};

namespace {

/// Bytes that are not UTF-8, as in a folder name from an old system, are taken as Latin-1 so that the JSON is valid.
std::string json_string(std::string_view raw) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  while (!raw.empty()) {
    const auto lead = static_cast<unsigned char>(raw.front());
    const std::string_view character = detail::first_character(raw);
    if (!detail::is_utf8(character) || lead < 0x20) {
      out += detail::text("\\u00", digits[lead / 16], digits[lead % 16]);
    } else {
      if (lead == '"' || lead == '\\') out += '\\';
      out += character;
    }
    raw.remove_prefix(character.size());
  }
  return out + '"';
}

std::string json_real(double value) {
  const std::string digits = detail::number_text(value);
  if (!std::isfinite(value)) return json_string(digits);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string excerpt(const Config& config) {
  constexpr std::size_t longest = 80;
  const std::string json = config.to_json();
  return json.size() <= longest ? json : json.substr(0, longest) + "...";
}

const Config* find_member(const std::vector<Config::Member>& members, std::string_view key) {
  const auto found = std::ranges::find(members, key, &Config::Member::first);
  return found == members.end() ? nullptr : &found->second;
}

}  // namespace

template <class T>
Config Config::holding(T value) {
  Config config;
  config.value_ = std::make_shared<const Value>(Value{std::move(value)});
  return config;
}

template <class T>
const T* Config::held() const {
  return value_ ? std::get_if<T>(&value_->held) : nullptr;
}

template <class T>
const T& Config::expect(const char* kind) const {
  const T* value = held<T>();
  if (value == nullptr) detail::fail("expected ", kind, " but found ", excerpt(*this));
  return *value;
}

Config Config::from_bool(bool value) { return holding(value); }
Config Config::from_integer(std::int64_t value) { return holding(value); }
Config Config::from_real(double value) { return holding(value); }
Config Config::object(std::vector<Member> members) { return holding(std::move(members)); }
Config Config::array(std::vector<Config> items) { return holding(std::move(items)); }
Config::Config(std::string text) : Config(holding(std::move(text))) {}
Config::Config(Size2D size) : Config(array({size.height, size.width})) {}

Config::Config(const Shape& shape) {
  std::vector<Config> lengths;
  for (const std::int64_t length : shape) lengths.push_back(length == any_size ? Config() : Config(length));
  *this = array(std::move(lengths));
}

bool Config::is_number() const { return held<double>() != nullptr || held<std::int64_t>() != nullptr; }
bool Config::is_string() const { return held<std::string>() != nullptr; }
bool Config::is_array() const { return held<std::vector<Config>>() != nullptr; }
bool Config::is_object() const { return held<std::vector<Member>>() != nullptr; }

bool Config::as_bool() const { return expect<bool>("true or false"); }
std::int64_t Config::as_integer() const { return expect<std::int64_t>("a whole number"); }
const std::string& Config::as_string() const { return expect<std::string>("a string"); }
const std::vector<Config>& Config::items() const { return expect<std::vector<Config>>("an array"); }
const std::vector<Config::Member>& Config::members() const { return expect<std::vector<Member>>("an object"); }

double Config::as_number() const {
  if (const auto* whole = held<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* word = held<std::string>()) {
    if (*word == "nan") return std::numeric_limits<double>::quiet_NaN();
    if (*word == "inf") return std::numeric_limits<double>::infinity();
    if (*word == "-inf") return -std::numeric_limits<double>::infinity();
  }
  return expect<double>("a number");
}

Shape Config::as_shape() const {
  std::vector<std::int64_t> lengths;
  for (const Config& length : items()) lengths.push_back(length.is_null() ? any_size : length.as_integer());
  return Shape(lengths);
}

Size2D Config::as_size() const {
  if (!is_array()) return as_integer();
  if (items().size() != 2) detail::fail("expected a height and a width but found ", excerpt(*this));
  return {items()[0].as_integer(), items()[1].as_integer()};
}

bool Config::has(std::string_view key) const {
  const Config* value = find_member(members(), key);
  return value != nullptr && !value->is_null();
}

const Config& Config::operator[](std::string_view key) const {
  const Config* value = find_member(members(), key);
  if (value == nullptr) detail::fail("the key '", key, "' is missing from ", excerpt(*this));
  return *value;
}

Config Config::get(std::string_view key, const Config& otherwise) const { return has(key) ? (*this)[key] : otherwise; }

Config Config::with(const std::string& key, const Config& value) const {
  std::vector<Member> changed = members();
  const auto found = std::ranges::find(changed, key, &Member::first);
  if (found == changed.end()) {
    changed.emplace_back(key, value);
  } else {
    found->second = value;
  }
  return object(std::move(changed));
}

std::string Config::to_json() const {
  if (is_null()) return "null";
  if (const auto* flag = held<bool>()) return *flag ? "true" : "false";
  if (const auto* whole = held<std::int64_t>()) return std::to_string(*whole);
  if (const auto* real = held<double>()) return json_real(*real);
  if (is_string()) return json_string(as_string());
  if (is_array()) return "[" + detail::join(detail::mapped(items(), &Config::to_json), ",") + "]";
  std::vector<std::string> parts;
  for (const auto& [key, value] : members()) parts.push_back(json_string(key) + ":" + value.to_json());
  return "{" + detail::join(parts, ",") + "}";
}

}  // namespace oribi
