// What reaches a terminal.
#include <sstream>

#include "callbacks/line_model.hpp"
#include "oribi/detail/printable.hpp"
#include "oribi/detail/shell.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

// Escape, a line end, the one-byte control sequence introducer as a character and as a stray byte, and an override.
// NOLINTNEXTLINE(misc-misleading-bidirectional)
const std::string steering = "猫\x1b[2J\n\xc2\x9b\x9b\xe2\x80\xae";
const std::string spelt_out = R"(猫\x1b[2J\x0a\x9b\x9b\u202e)";

}  // namespace

TEST_CASE("names stay text in summaries, epoch lines, notices and errors") {
  const Notices notices;
  std::ostringstream printed;
  const auto holds = [](const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
  };
  Sequential model({Input({1}), Dense(1, {.name = steering})}, {.name = "net " + steering});
  model.compile(
      {.loss = "mae", .metrics = {Metric("own " + steering, [](const Tensor& y, const Tensor&) { return y; })}});
  model.summary(printed);
  model.fit(column({1}), column({1}), {.verbose = 1, .log = &printed});
  CHECK(holds(printed.str(), "Model: \"net " + spelt_out + "\"\n"));
  CHECK(holds(printed.str(), "\n" + spelt_out + " (Dense)"));
  CHECK(holds(printed.str(), " - own " + spelt_out + ": 1.0000"));
  CHECK(holds(notices.text(), "the metric own " + spelt_out));
  check_error([&] { model.get_layer("other"); }, {R"(猫\x1b[2J)", R"(\x9b\x9b\u202e)"});
}

TEST_CASE(
    "spelling out leaves ordinary text and its own results alone, and keeps the meaning of JSON and of commands") {
  CHECK(detail::printable("é שלום 👩‍🔬 a\\b") == "é שלום 👩‍🔬 a\\b");
  CHECK(detail::printable(spelt_out) == spelt_out);
  CHECK(detail::printable("\xe2\x80") == R"(\xe2\x80)");
  CHECK(detail::printable_json("\"\x7f\xc2\x9b\"") == R"("\u007f\u009b")");
  if (!on_windows) CHECK(detail::shell_command({"a\x1b."}) == R"sh('a'"$(printf '\033')"'.')sh");
}

TEST_CASE("the first line of fit has the seed that the run goes by") {
  const TemporaryFolder folder;
  const auto seed_in_first_line = [](Model model) {
    std::ostringstream printed;
    model.fit(ones({1, 1}), ones({1, 1}), {.log = &printed});
    const std::string line = printed.str().substr(0, printed.str().find('\n'));
    return line.substr(line.rfind("; ") + 2);
  };
  set_random_seed(UINT64_MAX);
  const Model model = scripted_model();
  model.save(folder / "new");
  CHECK(seed_in_first_line(model) == "seed 18446744073709551615");
  model.save(folder / "trained");
  set_random_seed(0);
  CHECK(seed_in_first_line(load_model(folder / "new")) == "seed 0");
  CHECK(seed_in_first_line(load_model(folder / "trained")) ==
        "seed 18446744073709551615, continued from an earlier fit");
}
