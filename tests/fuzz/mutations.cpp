#include <algorithm>
#include <functional>
#include <limits>

#include "fuzz/readers.hpp"
#include "oribi/config.hpp"
#include "oribi/error.hpp"

namespace oribi::testing {
namespace {

void list_values(const Config& config, std::vector<const Config*>& values) {
  values.push_back(&config);
  if (config.is_array()) {
    for (const Config& item : config.items()) list_values(item, values);
  } else if (config.is_object()) {
    for (const auto& [key, member] : config.members()) list_values(member, values);
  }
}

Config with_replaced(const Config& config, const Config* old, const Config& replacement) {
  if (&config == old) return replacement;
  if (config.is_array()) {
    std::vector<Config> items;
    for (const Config& item : config.items()) items.push_back(with_replaced(item, old, replacement));
    return Config::array(std::move(items));
  }
  if (!config.is_object()) return config;
  std::vector<Config::Member> members;
  for (const auto& [key, member] : config.members()) members.emplace_back(key, with_replaced(member, old, replacement));
  return Config::object(std::move(members));
}

template <class T>
const T& any_of(const std::vector<T>& choices, Random& random) {
  return choices[random.integer(0, std::ssize(choices))];
}

Config odd_number(Random& random) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (random.uniform() < 0.5) return random.integer(-5, 10);
  if (random.uniform() < 0.6) return (std::int64_t{1} << random.integer(4, 63)) + random.integer(-1, 2);
  return any_of<Config>({Limits::max(), Limits::min(), std::numeric_limits<int>::min(), 1e300, -1e300, 1e-300, 0.5},
                        random);
}

Config changed_value(const Config& value, const std::vector<const Config*>& all, Random& random) {
  if (random.uniform() < 0.15) {
    return any_of<Config>({Config(), true, false, "", "nan", "same", Config::array(), Config::object()}, random);
  }
  if (value.is_array() && !value.items().empty()) {
    std::vector<Config> items = value.items();
    const auto place = items.begin() + random.integer(0, std::ssize(items));
    if (random.uniform() < 0.5) {
      items.erase(place);
    } else {
      items.insert(place, any_of(value.items(), random));
    }
    return Config::array(std::move(items));
  }
  if (value.is_object() && !value.members().empty() && random.uniform() < 0.7) {
    std::vector<Config::Member> members = value.members();
    members.erase(members.begin() + random.integer(0, std::ssize(members)));
    return Config::object(std::move(members));
  }
  if (random.uniform() < (value.is_number() ? 0.9 : 0.1)) return odd_number(random);
  return *any_of(all, random);
}

}  // namespace

std::string mutated_bytes(std::string bytes, Random& random) {
  for (std::int64_t left = random.integer(1, 4); left > 0 && !bytes.empty(); --left) {
    const std::size_t at = random.integer(0, std::ssize(bytes));
    const std::int64_t kind = random.integer(0, 10);
    if (kind == 0) {
      bytes.resize(at);
    } else if (kind == 1) {
      bytes.erase(at, 1);
    } else if (kind == 2) {
      bytes.insert(at, 1, '\0');
    } else {
      bytes[at] = kind == 3 ? '\xFF' : static_cast<char>(random.bits());
    }
  }
  return bytes;
}

std::string mutated_json(std::string_view lines, Random& random) {
  if (!lines.starts_with('{')) return {};
  std::size_t begin = 0;
  std::size_t end = std::min(lines.find('\n'), lines.size());
  if (lines.substr(end).starts_with("\n{") && random.uniform() < 0.2) {
    begin = end + 1;
    end = std::min(lines.find('\n', begin), lines.size());
  }
  try {
    const Config whole = Config::parse(lines.substr(begin, end - begin));
    std::vector<const Config*> values;
    list_values(whole, values);
    const Config* old = any_of(values, random);
    return std::string(lines).replace(begin, end - begin,
                                      with_replaced(whole, old, changed_value(*old, values, random)).to_json());
  } catch (const Error&) {
    return {};
  }
}

}  // namespace oribi::testing
