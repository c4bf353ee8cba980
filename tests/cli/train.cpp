#include <cmath>
#include <csignal>
#include <filesystem>

#include "cli/program.hpp"
#include "oribi/detail/model_access.hpp"

namespace oribi::testing {
namespace {

/// The command that trains a line model on these samples, with targets of 0, and saves it over itself.
Words line_training(const Workspace& files, const Optimizer& optimizer, const Tensor& x) {
  const std::string model = files.model("m", line_model(optimizer));
  return {"train",  "--model", model,   "--x", files.array("x", x), "--y", files.array("y", zeros(x.shape())),
          "--save", model,     "--json"};
}

double saved_weight(const Workspace& files) { return load_model(files / "m").weights()[0].item(); }

Words top_names(const std::string& model, const std::string& folder) {
  Words names;
  for (const Config& object : run_oribi({"predict", model, folder, "--json"}).objects()) {
    const std::string& name = object["top"].items()[0]["name"].as_string();
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

TEST_CASE("train: the stored optimizer goes on, unless flags name another") {
  const Workspace files;
  const Words command = line_training(files, Adam({.learning_rate = 0.5}), ones({1, 1}));
  run_oribi(command);
  run_oribi(command);
  CHECK(std::abs(saved_weight(files) - 0.033919) < 1e-5);
  run_oribi(command + Words{"--optimizer", "sgd", "--learning-rate", "0.25", "--loss", "mae"});
  CHECK(std::abs(saved_weight(files) - (0.033919 - 0.25)) < 1e-5);
}

TEST_CASE("train: nothing is held out unless asked, and a short batch counts by its size") {
  const Workspace files;
  const Words command = line_training(files, SGD({.learning_rate = 0}), Tensor({3, 1}, {1, 1, 4}));
  const std::vector<Config> epochs = run_oribi(command + Words{"--batch-size", "2", "--epochs", "2"}).objects();
  REQUIRE(epochs.size() == 2);
  CHECK(epochs[1]["loss"].as_number() == doctest::Approx(6));
  CHECK_FALSE(epochs[1].has("val_loss"));
  const Config split = run_oribi(command + Words{"--validation-split", "0.3", "--metric", "mae"}).objects().at(0);
  CHECK(split["loss"].as_number() == doctest::Approx(1));
  CHECK(split["val_mae"].as_number() == doctest::Approx(4));
  CHECK(run_oribi(command + Words{"--limit", "2", "--scale", "3"}).objects().at(0)["loss"].as_number() == 9);
}

TEST_CASE("train: --no-shuffle takes the samples in order") {
  const Workspace files;
  const Words command = line_training(files, SGD({.learning_rate = 0.125}), Tensor({4, 1}, {2, 1, 3, 5}));
  // The first step takes the weight to 0, so only the first sample has a loss.
  CHECK(run_oribi(command + Words{"--batch-size", "1", "--no-shuffle"}).objects().at(0)["loss"].as_number() == 1);
}

TEST_CASE("train: several inputs and outputs") {
  const Workspace files;
  const std::string pair = files.array("pair", Tensor({1, 2}, {1, 2}));
  const Words command{"train", "--model", files.model("m", sum_and_gap()), "--json", "--x", pair, "--x", pair,
                      "--y",   pair};
  const Words rest{"--y", files.array("gap", Tensor({1, 1}, {3})), "--loss", "mse", "--loss", "mae"};
  CHECK(run_oribi(command + rest).objects().at(0)["loss"].as_number() == doctest::Approx(2.5 + 3));
  check_refused(command, 2, {"no loss", "--loss"});
  check_refused(command + Words{"--loss", "mse"}, 2, {"got 1 --y", "gap (None, 1)"});
}

TEST_CASE("train: a failure loses nothing") {
  const Workspace files;
  const Words command = line_training(files, "sgd", Tensor({2, 1}, {1, std::nan("")}));
  const std::string before = detail::read_file(files / "m");
  check_refused(command, 1, {"loss became nan", "not saved"});
  for (const std::string& path : {files / "no/m", files.text()}) {
    CHECK_FALSE(mentions(check_refused(command + Words{"--save", path}, 1, {"cannot write"}).err, "Training on"));
  }
  files.array("x", ones({3, 1}));
  check_refused(command, 1, {"3", "2"});
  files.array("x", ones({2, 1}));
  check_refused(command + Words{"--learning-rate", "3e38"}, 1, {"no longer finite", "not saved"});
  if (!on_windows) check_refused(command, 1, {"File too large"}, {.file_size_limit = std::ssize(before) - 1});
  CHECK((detail::read_file(files / "m") == before));

  files.model("m", Sequential{Input({1}), Dense(3, {.activation = "softmax"})});
  files.array("y", Tensor({2}, {0, 3}));
  check_refused(command + Words{"--loss", "sparse_categorical_crossentropy"}, 1, {"label", "3", "[0, 3)"});
}

TEST_CASE("train: Ctrl-C saves, and the resumed run is the same run") {
  const Workspace files;
  const Words start = line_training(files, "adam", Random(1).uniform_tensor({500, 1}));
  const Words usual{"--batch-size", "1", "--deterministic"};
  Process process(oribi_command(start + usual + Words{"--epochs", "100000", "--save", files / "it's"}));
  process.wait_for_text("\"epoch\":1,");
  process.send(SIGINT);
  const Outcome stopped = process.finish();
  REQUIRE(stopped.status == 0);
  CHECK_MESSAGE(mentions(stopped.err, "--epochs 100000 --resume '" + files / "it" + (on_windows ? "''s'" : "'\\''s'")),
                stopped.err);
  CHECK_FALSE(mentions(stopped.err, "--model"));

  const Words total{"--epochs", std::to_string(stopped.objects().size() + 2)};
  const Words data{"--x", files / "x", "--y", files / "y"};
  run_oribi(Words{"train", "--resume", files / "it's", "--save", files / "resumed"} + data + usual + total);
  run_oribi(start + usual + total);
  CHECK(same_bits(load_model(files / "resumed").weights(), load_model(files / "m").weights()));
  CHECK(load_model(files / "resumed").optimizer().iterations() == 500 * std::stoi(total[1]));
}

TEST_CASE("train: a folder of pictures becomes a classifier that names its classes") {
  const Workspace files;
  const std::string quoted = on_windows ? "B 'x'" : "B \"x\"";
  const std::string folder = files.classes("pets", {"b", quoted, "猫"});
  files.picture("pets/.ipynb_checkpoints/0.png", zeros({3}));
  const Words command{"train", "--images", folder, "--save", files / "m"};
  run_oribi(command);
  CHECK(load_model(files / "m").input_shape() == Shape{any_size, 6, 6, 3});
  CHECK(top_names(files / "m", folder) == Words{quoted, "b", "猫"});

  detail::write_file(files / "pets/b/bad.jpg", "");
  check_refused(command, 1, {"bad.jpg", "--skip-damaged"});
  run_oribi(command + Words{"--skip-damaged", "--augment", "--image-size", "1x12", "--epochs", "1"});
  CHECK(load_model(files / "m").input_shape() == Shape{any_size, 1, 12, 3});
  detail::write_file(files / "pets/b/worse.jpg", "");
  check_refused({"predict", files / "m", folder}, 1, {"bad.jpg", "--skip-damaged"});
  const auto skipping = run_oribi({"predict", files / "m", folder, "--skip-damaged", "--top", "1"});
  CHECK(skipping.out.find("bad.jpg") == std::string::npos);
  CHECK(skipping.out.find("猫") != std::string::npos);
  CHECK(skipping.err.find("skipped 2 of") != std::string::npos);
  CHECK(skipping.err.find("worse.jpg") != std::string::npos);
  check_refused({"train", "--images", files.classes("one", {"cat"})}, 1, {"two or more class folders"});
  check_refused({"train", "--images", files / "one/cat"}, 1, {"no class folders"});
}

TEST_CASE("train: the labels of pictures suit the stored loss") {
  const Workspace files;
  const std::string folder = files.classes("in", {"red", "verde"});
  const std::vector<std::pair<std::string, Dense>> heads{
      {"sparse_categorical_crossentropy", Dense(2, {.activation = "softmax", .kernel_initializer = "zeros"})},
      {"categorical_crossentropy", Dense(2, {.activation = "softmax", .kernel_initializer = "zeros"})},
      {"binary_crossentropy", Dense(2, {.activation = "sigmoid", .kernel_initializer = "zeros"})},
      {"binary_crossentropy", Dense(1, {.activation = "sigmoid", .kernel_initializer = "zeros"})}};
  for (const auto& [loss, head] : heads) {
    Sequential model{channel_means(), head};
    model.compile({.optimizer = "sgd", .loss = loss});
    const std::string path = files.model("m", model);
    const Words command{"train", "--model", path, "--images", folder, "--scale", "1/255", "--save", path, "--json"};
    CHECK(run_oribi(command).objects().at(0)["loss"].as_number() == doctest::Approx(std::log(2)));
    CHECK(top_names(path, folder) == Words{"red", "verde"});
  }
}

TEST_CASE("train: folders take the labels that the model has for their names") {
  const Workspace files;
  Sequential model{channel_means(), Dense(3, {.activation = "softmax", .kernel_initializer = "zeros"})};
  model.compile({.optimizer = "sgd", .loss = "sparse_categorical_crossentropy"});
  detail::set_class_names(model, {"z", "y", "x"});
  const std::string path = files.model("m", model);
  const Words command{"train", "--model", path, "--save", path, "--images"};
  run_oribi(command + Words{files.classes("known", {"x", "z"})});
  CHECK(load_model(path).class_names() == Words{"z", "y", "x"});
  CHECK(top_names(path, files / "known") == Words{"x", "z"});
  check_refused(command + Words{files.classes("other", {"x", "w"})}, 1, {"class w", "z, y, x"});
  check_refused(command + Words{files.classes("mixed", {"w", "x", "y"})}, 1, {"class w"});
  check_refused(command + Words{files / "known", "--image-size", "8"}, 2, {"8x8", "4x4"});
  CHECK(mentions(run_oribi(command + Words{files.classes("new", {"p", "q", "r"})}).err, "become p, q, r"));
  CHECK(load_model(path).class_names() == Words{"p", "q", "r"});
}

}  // namespace
}  // namespace oribi::testing
