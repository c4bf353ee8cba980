// predict and train on texts and tables.
#include <filesystem>

#include "cli/program.hpp"

namespace oribi::testing {
namespace {

/// Counts "cat" and "dog".
Model pet_counter() {
  Sequential model{TextVectorization({.output_mode = "count", .vocabulary = {"cat", "dog"}}),
                   Dense(2, {.use_bias = false})};
  model.set_weights({Tensor({3, 2}, {0, 0, 1, 0, 0, 1})});
  return model;
}

std::string put_text(const Workspace& files, const std::string& name, const std::string& text) {
  std::filesystem::create_directories((files.path() / name).parent_path());
  detail::write_file(files / name, text);
  return files / name;
}

TEST_CASE("predict: text from the command line, from files and from a table") {
  const Workspace files;
  const std::string model = files.model("m", pet_counter());
  const auto printed = [&](const Words& words) { return run_oribi(Words{"predict", model, "--top", "1"} + words).out; };
  const std::string both = "0\t1\t2.0000\n1\t0\t1.0000\n";
  CHECK(printed({"--text", "Dog, DOG!", "--text", "-a cat"}) == both);
  const std::string table = put_text(files, "a.csv", "id;Note\r\n1;\"dog;\r\ndog\"\r\n2;cat\r\n");
  CHECK(printed({table, "--column", "note"}) == both);
  CHECK(printed({"--text", "-- dog dog", "--text", "--cat"}) == both);
  CHECK(printed({"--text", "", "--text="}) == "0\t0\t0.0000\n1\t0\t0.0000\n");
  CHECK(printed({put_text(files, "table.txt", "dog dog\ncat\n"), "--no-header"}) == both);
  const std::string file = put_text(files, "in/a.txt",
                                    std::string("\xFF\xFE"
                                                "d\0o\0g\0",
                                                8));
  CHECK(printed({files / "in"}) == file + "\t1\t1.0000\n");
  CHECK(mentions(run_oribi({"bench", model, "--steps", "1"}).out, "step_us"));

  check_refused({"predict", model, table}, 2, {"1 columns of text and 1 of numbers", "--column"});
  check_refused({"predict", model, "--text"}, 2, {"--text needs a value"});
  check_refused({"predict", model, file, "--text", "a"}, 2, {"--text cannot go"});
  check_refused({"predict", model, files.array("x", ones({1}))}, 2, {"takes text"});
  const std::string line = files.model("line", line_model("sgd"));
  check_refused({"predict", line, "--text", "a"}, 2, {"--text needs"});
  const std::string numbers = put_text(files, "b.csv", "x;y\n1.250;a\n");
  check_refused({"predict", line, numbers, "--column", "x"}, 1, {"line 2", "--decimal"});
  CHECK(run_oribi({"predict", line, numbers, "--column", "x", "--decimal", ","}).out == "0\t1250\n");
}

TEST_CASE("predict tells when empty rows shift its samples") {
  const Workspace files;
  const std::string model = files.model("m", pet_counter());
  const auto notices = [&](const char* table) {
    return run_oribi({"predict", model, put_text(files, "a.csv", table)}).err;
  };
  CHECK(mentions(notices("note\ncat\n\ndog\n"), "empty rows, such as line 3,"));
  CHECK(mentions(notices("note\n\"\"\ndog\n"), "empty rows, such as line 2,"));
  CHECK_FALSE(mentions(notices("\nnote\n\"cat\n\ncat\"\ndog\n\n\n"), "empty rows"));
}

TEST_CASE("train: a new classifier from texts, which then goes on from a table") {
  const Workspace files;
  for (int i = 0; i < 4; ++i) {
    put_text(files, detail::text("in/cats/", i, ".txt"), detail::text("It purrs ", i));
    put_text(files, detail::text("in/dogs/", i, ".txt"), detail::text("It barks ", i));
  }
  const std::string saved = files / "m.safetensors";
  run_oribi({"train", "--texts", files / "in", "--save", saved, "--epochs", "4", "--learning-rate", "0.05"});
  CHECK(run_oribi({"predict", saved, "--text", "She BARKS!"}).out.starts_with("0\tdogs\t"));

  const std::string table = put_text(files, "a.csv", "kind,note\ndogs,it barks\n");
  const Outcome outcome = run_oribi({"train", "--model", saved, "--csv", table, "--label", "kind", "--json"});
  CHECK(outcome.objects().at(0)["accuracy"].as_number() == 1);
  check_refused({"train", "--csv", table}, 2, {"--label"});
  check_refused({"train", "--csv", table, "--label", "kind"}, 1, {"two or more classes"});

  const std::string points = put_text(files, "b.csv", "x;y\n1;3,5\n");
  const Words regress{"train", "--model", files.model("line", line_model("sgd")), "--csv", points, "--target",
                      "y",     "--json"};
  CHECK(run_oribi(regress).objects().at(0)["loss"].as_number() == doctest::Approx(6.25));
}

}  // namespace
}  // namespace oribi::testing
