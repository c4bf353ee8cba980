// The only file that includes the JSON library, which is slow to compile.
#include <nlohmann/json.hpp>
#include <set>

#include "oribi/config.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

/// Builds a Config from the parser's events, without recursion.
class ConfigBuilder {
 public:
  using Json = nlohmann::json;

  Config result() const { return result_; }

  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) {
    return add(std::in_range<std::int64_t>(value) ? Config(value) : Config(static_cast<double>(value)));
  }
  bool number_float(Json::number_float_t value, const std::string& /*digits*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_array(std::size_t /*count*/) { return open(); }
  bool end_array() { return close(Config::array(std::move(open_.back().items))); }
  bool start_object(std::size_t /*count*/) { return open(); }
  bool end_object() { return close(Config::object(std::move(open_.back().members))); }

  bool key(std::string& name) {
    if (!open_.back().keys.insert(name).second) detail::fail("the JSON has the key '", name, "' twice");
    open_.back().members.emplace_back(std::move(name), Config());
    return true;
  }

  static bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) {
    detail::fail("the JSON is malformed at byte ", position);
  }

 private:
  struct Container {
    std::vector<Config> items;
    std::vector<Config::Member> members;
    std::set<std::string> keys;
  };

  bool open() {
    constexpr std::size_t deepest = 64;
    if (open_.size() == deepest) detail::fail("the JSON is nested beyond the limit of ", deepest, " levels");
    open_.emplace_back();
    return true;
  }

  bool close(Config finished) {
    open_.pop_back();
    return add(std::move(finished));
  }

  bool add(Config value) {
    if (open_.empty()) {
      result_ = std::move(value);
    } else if (open_.back().members.empty()) {
      open_.back().items.push_back(std::move(value));
    } else {
      open_.back().members.back().second = std::move(value);
    }
    return true;
  }

  std::vector<Container> open_;
  Config result_;
};

}  // namespace

Config Config::parse(std::string_view json) {
  constexpr std::int64_t longest = std::int64_t{64} << 20;
  if (std::ssize(json) > longest) {
    detail::fail("the JSON has ", detail::bytes_text(std::ssize(json)), "; the limit is ", detail::bytes_text(longest));
  }
  // The parser would take a null byte for the end, and ignore what follows.
  if (const std::size_t null = json.find('\0'); null != std::string_view::npos) {
    detail::fail("the JSON is malformed at byte ", null + 1);
  }
  ConfigBuilder builder;
  nlohmann::json::sax_parse(json.begin(), json.end(), &builder);
  return builder.result();
}

}  // namespace oribi
