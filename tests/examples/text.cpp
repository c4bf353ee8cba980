#include <filesystem>

#include "examples/process.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/model.hpp"
#include "oribi/ops.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("text_classifier learns the reviews of --data, and its saved model reads raw text") {
  const TemporaryFolder folder;
  for (const char* part : {"imdb/train/neg", "imdb/train/pos", "imdb/test/neg", "imdb/test/pos"}) {
    std::filesystem::create_directories(folder.path() / part);
    const char* verdict = std::string_view(part).ends_with("pos") ? "Great <fun>, truly great" : "Dull & slow, so dull";
    for (int i = 0; i < 4; ++i) detail::write_file(folder / detail::text(part, '/', i, ".txt"), verdict);
  }
  const std::string saved = folder / "model.safetensors";
  const Words flags{"--data", folder / "", "--batch-size", "2", "--save", saved, "--json"};
  CHECK(mentions(succeed("text_classifier", flags + Words{"--epochs", "1"}).err, "imdb, 8 training and 8 test texts"));
  const Outcome resumed =
      succeed("text_classifier", flags + Words{"--epochs", "4", "--resume", saved, "--report", folder / "r.html"});
  CHECK(resumed.objects().back()["val_accuracy"].as_number() == 1);
  check_values(argmax(load_model(saved).predict(strings({"great fun, TRULY great!", "dull, slow, so dull"}))), {1, 0});

  detail::write_file(folder / "imdb/train/pos/new.txt", "Unheard-of words");
  CHECK(mentions(Process("text_classifier", flags + Words{"--resume", saved}).finish().err, "comes from other texts"));
}

TEST_CASE("offline, text_classifier says that it sorts fortunes") {
  if (!std::filesystem::exists("/usr/share/games/fortunes/computers")) {
    MESSAGE("SKIPPED: Debian's package fortunes is not installed");
    return;
  }
  const Outcome outcome = succeed("text_classifier", {"--epochs", "1", "--limit", "16", "--val-limit", "8", "--json"});
  CHECK(mentions(outcome.err, "FORTUNES"));
  CHECK(outcome.objects().at(0)["dataset"] == "fortunes");
}

}  // namespace
}  // namespace oribi::testing
