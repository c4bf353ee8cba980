#include "oribi/config.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::string random_words(Random& random) {
  const std::vector<std::string> pieces{"a", "\"", "\\", "\n", std::string(1, '\0'), "\x7f", "/", "é", "猫", "🐈", " "};
  std::string words;
  for (auto left = random.integer(0, 6); left > 0; --left) words += pieces[random.integer(0, std::ssize(pieces))];
  return words;
}

TEST_CASE("numbers and text come back from JSON exactly") {
  Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const auto real = std::bit_cast<double>(random.bits());
    const auto whole = static_cast<std::int64_t>(random.bits());
    const std::string words = random_words(random);
    const Config config{{"key" + words, Config::array({real, whole, words, i % 2 == 0, Config(), Config::object()})}};
    const Config parsed = Config::parse(config.to_json());
    const std::vector<Config>& items = parsed["key" + words].items();
    REQUIRE(items.size() == 6);
    CHECK((items[0].as_number() == real || (std::isnan(real) && std::isnan(items[0].as_number()))));
    CHECK(items[1].as_integer() == whole);
    CHECK(items[2].as_string() == words);
    CHECK(items[3].as_bool() == (i % 2 == 0));
    CHECK((items[4].is_null() && items[5].members().empty()));
  }
}

TEST_CASE("a config is written as plain JSON") {
  const Config config{{"shape", Shape{any_size, 3}},
                      {"size", Size2D(2, 5)},
                      {"real", 2.0},
                      {"lowest", -std::numeric_limits<double>::infinity()},
                      {"latin1", "caf\xE9"}};
  CHECK(config.to_json() == R"({"shape":[null,3],"size":[2,5],"real":2.0,"lowest":"-inf","latin1":"caf\u00e9"})");
  const Config parsed = Config::parse(config.to_json());
  CHECK(parsed["shape"].as_shape() == Shape{any_size, 3});
  CHECK(parsed["size"].as_size() == Size2D(2, 5));
  CHECK(std::isinf(parsed["lowest"].as_number()));
  CHECK(parsed.with("real", 3).get("real", 4).as_integer() == 3);
  CHECK(parsed.get("absent", 4).as_integer() == 4);
}

TEST_CASE("bad JSON and wrong kinds are refused with the cause") {
  for (const std::string& json :
       std::vector<std::string>{"", "{", "[1,]", "{} {}", "1e999", "\"\xFF\"", {"{}\0x", 4}}) {
    check_error([&] { Config::parse(json); }, {"malformed"});
  }
  check_error([] { Config::parse(R"({"a":1,"a":2})"); }, {"'a' twice"});
  check_error([] { Config::parse(std::string(100000, '[')); }, {"64 levels"});
  check_error([] { Config::parse(std::string((64 << 20) + 1, ' ')); }, {"limit", "64.0 MiB"});
  check_error([] { Config(1.5).as_integer(); }, {"whole number", "1.5"});
  check_error([] { Config{{"units", 3}}["unit"]; }, {"'unit'", "units"});
}

}  // namespace
}  // namespace oribi::testing
