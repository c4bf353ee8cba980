#include "reading/json.hpp"

#include <string>
#include <utility>
#include <vector>

#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

/// Also counts the values, since each takes fifty times its two bytes once it is parsed.
std::string standard_json(std::string_view json) {
  constexpr std::size_t longest = std::size_t{64} << 20;
  constexpr int most_values = 1000000;
  if (json.size() > longest) fail("its config is longer than the limit of ", oribi::detail::bytes_text(longest));
  std::string standard;
  std::size_t copied = 0;
  int values = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (in_string) {
      if (c == '\\') ++at;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == ',' || c == '[' || c == '{') {
      if (++values > most_values) fail("its config has more than ", most_values, " values, which is the limit");
    } else if (c == 'N' || c == 'I' || c == '-') {
      using Spelling = std::pair<std::string_view, std::string_view>;
      for (const auto& [python, ours] : {Spelling{"NaN", "nan"}, {"Infinity", "inf"}, {"-Infinity", "-inf"}}) {
        if (!json.substr(at).starts_with(python)) continue;
        standard += text(json.substr(copied, at - copied), '"', ours, '"');
        copied = at + python.size();
        at = copied - 1;
        break;
      }
    }
  }
  return standard.append(json.substr(copied));
}

Config unwrapped(const Config& value) {
  if (value.is_array()) {
    std::vector<Config> items = value.items();
    for (Config& item : items) item = unwrapped(item);
    return Config::array(std::move(items));
  }
  if (!value.is_object()) return value;
  if (value.has("type") && value["type"].is_string() && value["type"] == "ndarray")
    return value["value"];  // Keras 2.2.
  const Config wrapper = value.get("class_name", {});
  if (wrapper.is_string() && is_among(wrapper.as_string(), {"__tuple__", "TensorShape", "__numpy__", "__tensor__"})) {
    const Config inner = value.get("config", value.get("items", {}));
    return unwrapped(inner.is_object() ? inner["value"] : inner);
  }
  std::vector<Config::Member> members = value.members();
  for (Config::Member& member : members) member.second = unwrapped(member.second);
  return Config::object(std::move(members));
}

}  // namespace

Config parse_keras_json(std::string_view json) { return unwrapped(Config::parse(standard_json(json))); }

}  // namespace oribi::keras::detail
