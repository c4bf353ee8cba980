// What train saves of its data, and predict then does by itself.
#include <filesystem>

#include "cli/program.hpp"

namespace oribi::testing {
namespace {

Words frozen_training(const std::string& model, const std::string& saved) {
  return {"train", "--model", model, "--save", saved, "--learning-rate", "1e-30", "--json"};
}

TEST_CASE("train saves its scale, and predict applies it once") {
  const Workspace files;
  const std::string x = files.array("x", Tensor({1, 1}, {8}));
  Words saved{files / "m.safetensors"};
#ifdef ORIBI_CLI_HAS_KERAS
  saved.push_back(files / "m.keras");
#endif
  for (const std::string& model : saved) {
    const Words data{"--x", x, "--y", files.array("y", Tensor({1, 1}, {2}))};
    run_oribi(frozen_training(files.model("line", line_model("sgd")), model) + data + Words{"--scale", "1/4"});
    CHECK(run_oribi({"predict", model, x}).out == "0\t2\n");
    CHECK(run_oribi({"predict", model, x, "--scale", "0.25"}).out == "0\t2\n");
    CHECK(run_oribi({"predict", model, x, "--scale", "1"}).out == "0\t8\n");
    CHECK(run_oribi(frozen_training(model, model) + data).objects().at(0)["loss"].as_number() == 0);
    CHECK(
        run_oribi(frozen_training(model, model) + data + Words{"--scale", "1/4"}).objects().at(0)["loss"].as_number() ==
        0);
    CHECK(mentions(run_oribi({"summary", model}).out, "rescale"));
    CHECK(mentions(run_oribi(frozen_training(model, model) + data + Words{"--scale", "1"}).err, "0.25 becomes 1"));
  }
}

TEST_CASE("predict and train resize as the model's data was") {
  const Workspace files;
  std::filesystem::create_directories(files.path() / "in/a");
  save_png(files / "in/a/0.png", cast(broadcast_to(Tensor({1, 4, 1}, {0, 80, 80, 0}), {4, 4, 3}), DType::uint8));
  Sequential model{Input({any_size, any_size, 3}), GlobalMaxPooling2D()};
  model.compile({.loss = "sparse_categorical_crossentropy"});
  model.fit(datasets::image_folder(files / "in", {.image_size = 1, .antialias = true}), {.verbose = 0});
  run_oribi(frozen_training(files.model("m", model), files / "again") + Words{"--images", files / "in"});
  for (const char* name : {"m", "again"}) {
    run_oribi({"predict", files / name, files / "in", "--output", files / "out.npy"});
    check_values(load_npy(files / "out.npy"), {47, 47, 47});  // 80 times 14/24.
  }
}

TEST_CASE("predict and train take a table's columns by name") {
  const Workspace files;
  const auto csv = [&](const std::string& text) {
    detail::write_file(files / "t.csv", text);
    return files / "t.csv";
  };
  Sequential model{Input({2}), Dense(1, {.use_bias = false})};
  model.set_weights({Tensor({2, 1}, {1, 10})});
  model.compile({.optimizer = "sgd", .loss = "mse"});
  const std::string saved = files / "saved";
  run_oribi(frozen_training(files.model("m", model), saved) +
            Words{"--csv", csv("rooms,area,price\n1,1,11\n"), "--target", "price"});
  for (const char* text : {"area,rooms\n2,1\n", "Houses\nid;price;Area;rooms\nx;;2;1\n"}) {
    CHECK(run_oribi({"predict", saved, csv(text)}).out == "0\t21\n");
  }
  CHECK(run_oribi({"predict", saved, csv("area,rooms\n2,1\n"), "--column", "area", "--column", "rooms"}).out ==
        "0\t21\n");
  CHECK(run_oribi({"predict", saved, csv("m2,n\n2,1\n"), "--column", "n", "--column", "m2"}).out == "0\t21\n");
  check_refused({"predict", saved, csv("area,floors\n2,1\n")}, 1, {"\"rooms\""});
  const Words again =
      frozen_training(saved, saved) + Words{"--csv", csv("price,area,rooms\n21,2,1\n"), "--target", "price"};
  CHECK(run_oribi(again).objects().at(0)["loss"].as_number() == 0);
  CHECK(mentions(run_oribi({"summary", saved}).out, "Columns: rooms, area"));
}

}  // namespace
}  // namespace oribi::testing
