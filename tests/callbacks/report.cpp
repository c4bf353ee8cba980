#include <algorithm>
#include <cmath>
#include <limits>

#include "callbacks/line_model.hpp"
#include "oribi/detail/files.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

std::string page_of(const Model& model, const History& history, const ValidationData& data = {},
                    const ReportOptions& options = {}) {
  const TemporaryFolder folder;
  write_report(folder / "report.html", model, history, data, options);
  return detail::read_file(folder / "report.html");
}

/// The text between each `open` and the next `close`.
std::vector<std::string> all_between(const std::string& page, const std::string& open, const std::string& close) {
  std::vector<std::string> found;
  for (std::size_t at = page.find(open); at != std::string::npos; at = page.find(open, at)) {
    at += open.size();
    found.push_back(page.substr(at, page.find(close, at) - at));
  }
  return found;
}

using Texts = std::vector<std::string>;

Texts confusion_counts(const std::string& page) { return all_between(page, "<title>true ", "</title>"); }
bool holds(const std::string& page, const std::string& part) { return page.find(part) != std::string::npos; }

/// Its scores are its input, flattened.
Model pass_through(const Shape& shape) { return Sequential{Input(shape), Flatten()}; }

History history_of(const std::vector<double>& losses) {
  History history;
  for (const double loss : losses) {
    EpochReport report{.epoch = std::ssize(history.epochs), .steps = 1, .samples = 1, .seconds = 2};
    report.logs.set("loss", loss);
    history.epochs.push_back(report);
  }
  return history;
}

}  // namespace

TEST_CASE("the report counts confusions, and ranks mistakes by the true class's probability") {
  const Tensor scores({5, 3}, {0.8, 0.1, 0.1, 0.3, 0.6, 0.1, 0.05, 0.55, 0.4, 0.1, 0.1, 0.8, 0.7, 0.1, 0.2});
  const Tensor labels({5}, {0, 0, 0, 2, 2}, DType::int32);
  const Tensor one_hot({5, 3}, {1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1});
  const Tensor logits = log(scores) + 7;
  for (const Dataset& data : {Dataset(scores, labels), Dataset(scores, one_hot), Dataset(logits, labels)}) {
    const std::string page = page_of(pass_through({3}), {}, data.with_class_names({"ant", "bee", "cat"}));
    CHECK(confusion_counts(page) ==
          Texts{"ant, predicted ant: 1", "ant, predicted bee: 2", "cat, predicted ant: 1", "cat, predicted cat: 1"});
    CHECK(holds(page, "2 of 5 validation samples are right (40.0%)"));
    CHECK(all_between(page, "<small>sample ", "<") == Texts{"2", "4", "1"});
    CHECK(holds(page, "true <b>ant</b> (5.0%)<br>said <b>bee</b> (55.0%)"));
  }
  CHECK(all_between(page_of(pass_through({3}), {}, {scores, labels}, {.mistakes = 1}), "<small>sample ", "<") ==
        Texts{"2"});
}

TEST_CASE("one output is two classes, and a regression has no confusion matrix") {
  const Model model = pass_through({1});
  CHECK(confusion_counts(page_of(model, {}, {column({0.2, 0.9, 0.6}), column({0, 1, 0})})) ==
        Texts{"0, predicted 0: 1", "0, predicted 1: 1", "1, predicted 1: 1"});
  CHECK(confusion_counts(page_of(model, {}, {column({0.2, -3}), column({0, 0})})) ==
        Texts{"0, predicted 0: 1", "0, predicted 1: 1"});
  CHECK_FALSE(holds(page_of(model, {}, {column({0.2, 0.9}), column({0.3, 7})}), "Confusion"));
}

TEST_CASE("a mistake's picture is the sample's own PNG") {
  const Tensor pictures({1, 2, 2, 1}, {0, 255, 7, 9}, DType::uint8);
  const Sequential model{Input({2, 2, 1}), Rescaling(1), Flatten()};
  const Texts encoded = all_between(page_of(model, {}, {pictures, column({0})}), "data:image/png;base64,", "\"");
  REQUIRE(encoded.size() == 1);
  CHECK(encoded[0].starts_with("iVBORw0KGgo"));
  CHECK(encoded[0].size() % 4 == 0);
  const std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string decoded;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : encoded[0].substr(0, encoded[0].find('='))) {
    bits = (bits << 6U) | static_cast<unsigned>(digits.find(digit));
    count += 6;
    if (count < 8) continue;
    count -= 8;
    decoded += static_cast<char>(bits >> count);
  }
  CHECK(decoded == encode_png(pictures[0]));
}

TEST_CASE("users' text stays text in the report") {
  const std::string nasty = "<script>\"'&";
  const Sequential model({Input({2}), Flatten({.name = nasty})}, {.name = nasty});
  History history = history_of({1});
  history.epochs[0].logs.set(nasty, 1);
  const Dataset data = Dataset(Tensor({1, 2}, {1, 0}), column({1})).with_class_names({nasty, nasty + nasty});
  const std::string page = page_of(
      model, history, data, {.command = {"./run", "--data", "it's $HOME", "", nasty}, .settings = {{nasty, nasty}}});
  CHECK_FALSE(holds(page, "<script"));
  CHECK_FALSE(holds(page, "\"'"));
  CHECK(holds(page, "<h1>&#60;script&#62;&#34;&#39;&#38;</h1>"));
  CHECK(holds(page, on_windows ? "./run --data &#39;it&#39;&#39;s $HOME&#39; &#39;&#39; "
                               : R"(./run --data &#39;it&#39;\&#39;&#39;s $HOME&#39; &#39;&#39; )"));
  CHECK_FALSE(holds(page, "://"));
}

TEST_CASE("plots have finite coordinates for any history") {
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::vector<double>> runs{{0},         {5, 5},    {std::nan("")}, {1, infinity, 2}, {1e308, -1e308},
                                              {1e-320, 0}, {-3, 1e38}};
  for (const std::vector<double>& losses : runs) {
    const std::string page = page_of(pass_through({1}), history_of(losses));
    const Texts heights = all_between(page, " cy=\"", "\"");
    const auto drawable = std::ranges::count_if(losses, [](double loss) { return std::abs(loss) < 1e300; });
    CHECK(std::ssize(heights) == drawable + std::ssize(losses));  // The second plot is of the time.
    for (const std::string& height : heights) CHECK(std::abs(std::stod(height) - 122) < 122);
    CHECK(holds(page, "left out") == (drawable < std::ssize(losses)));
  }
  const Texts heights = all_between(page_of(pass_through({1}), history_of({1, 0.5, 0})), " cy=\"", "\"");
  CHECK(Texts(heights.begin(), heights.begin() + 3) == Texts{"10.0", "107.0", "204.0"});
}

TEST_CASE("outputs that are NaN are counted, not classified") {
  const std::string page = page_of(pass_through({1}), {}, {column({std::nan(""), 0.1}), column({0, 0})});
  CHECK(holds(page, "1 of 2 validation samples are right"));
  CHECK(holds(page, "NaN or infinite outputs: 1"));
  CHECK(confusion_counts(page) == Texts{"0, predicted 0: 1"});
}
