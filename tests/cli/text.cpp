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

/// Each text has filling words, and one that tells its class.
std::string verdict_table(const Words& fillers, const Words& verdicts, const std::string& gap) {
  Random random(1);
  std::string table = "text,label\n";
  for (int row = 0; row < 120; ++row) {
    const std::int64_t place = random.integer(0, 6);
    for (int word = 0; word < 6; ++word) {
      table += (word == place ? verdicts[row % 2] : fillers[random.integer(0, std::ssize(fillers))]) + gap;
    }
    table += row % 2 == 0 ? ",no\n" : ",yes\n";
  }
  return table;
}

std::string chinese_table() {
  return verdict_table({"这部", "电影", "我们", "觉得", "今天", "真的"}, {"糟糕", "精彩"}, "");
}

double held_out_accuracy(const Workspace& files, const std::string& table, const std::string& saved) {
  const Outcome outcome =
      run_oribi({"train", "--csv", put_text(files, "a.csv", table), "--label", "label", "--save", files / saved,
                 "--validation-split", "0.25", "--epochs", "6", "--learning-rate", "0.01", "--json"});
  return outcome.objects().back()["val_accuracy"].as_number();
}

TEST_CASE("train: a new classifier finds words without ASCII's spaces") {
  const Workspace files;
  CHECK(held_out_accuracy(files, chinese_table(), "m.safetensors") == 1);
  CHECK(held_out_accuracy(files, verdict_table({"หนัง", "เรื่อง", "นี้", "มาก"}, {"แย่", "สนุก"}, ""), "m.safetensors") == 1);
  CHECK(held_out_accuracy(files, verdict_table({"un", "film", "très", "si"}, {"raté", "génial"}, "\u00A0"),
                          "m.safetensors") == 1);
  const auto printed = [&](const char* text) {
    return run_oribi({"predict", files / "m.safetensors", "--text", text}).out;
  };
  CHECK(printed("un film génial").starts_with("0\tyes\t"));
  CHECK(printed("un\u202Ffilm\u00A0«GE\u0301NIAL»") == printed("un film génial"));
}

TEST_CASE("predict: a table's encoding, header and order of columns are never guessed unseen") {
  const Workspace files;
  const std::string model = files.model("m", pet_counter());
  const std::string table = put_text(files, "a.csv", "text\ndog \xBA\xDC\xBA\xC3\xBF\xB4\n");
  check_refused({"predict", model, table}, 1, {"--encoding"});
  CHECK(run_oribi({"predict", model, table, "--encoding", "gbk", "--top", "1"}).out == "0\t1\t1.0000\n");
  CHECK(mentions(run_oribi({"predict", model, put_text(files, "b.csv", "a cat\na dog\n")}).err, "\"a cat\""));
  const std::string pair = files.model("pair", Sequential{Dense(1, {.input_shape = {2}})});
  CHECK(mentions(run_oribi({"predict", pair, put_text(files, "c.csv", "b,a\n1,2\n")}).err, "in this order: b, a"));
}

TEST_CASE("files of text take --encoding") {
  const Workspace files;
  put_text(files, "in/no/1.txt", "\xB2\xBB\xBA\xC3\xBF\xB4");
  const std::string gbk = put_text(files, "in/yes/1.txt", "\xBA\xDC\xBA\xC3\xBF\xB4");
  const std::string saved = files / "m.safetensors";
  check_refused({"train", "--texts", files / "in"}, 1, {"--encoding"});
  run_oribi({"train", "--texts", files / "in", "--encoding", "gbk", "--save", saved, "--epochs", "1"});
  check_refused({"predict", saved, gbk}, 1, {"--encoding"});
  CHECK(run_oribi({"predict", saved, gbk, "--encoding", "gbk"}).out.substr(gbk.size()) ==
        run_oribi({"predict", saved, "--text", "很好看"}).out.substr(1));
}

#ifdef ORIBI_CLI_HAS_KERAS
TEST_CASE("train: a new classifier for Keras keeps to its options, or is refused") {
  const Workspace files;
  CHECK(held_out_accuracy(files, chinese_table(), "m.keras") == 1);
  CHECK(held_out_accuracy(files, verdict_table({"a", "film", "so"}, {"dull", "fine"}, " "), "m.keras") == 1);
  const std::string joined = put_text(files, "b.csv", verdict_table({"a"}, {"dull", "fine"}, "\u00A0"));
  check_refused({"train", "--csv", joined, "--label", "label", "--save", files / "m.keras"}, 1, {".safetensors"});
  run_oribi({"train", "--csv", joined, "--label", "label", "--epochs", "1", "--save", files / "m.safetensors"});
  check_refused({"convert", files / "m.safetensors", files / "m.keras"}, 1, {"unicode"});
}
#endif

}  // namespace
}  // namespace oribi::testing
