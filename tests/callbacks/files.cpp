// ModelCheckpoint and CSVLogger.
#include "oribi/detail/files.hpp"

#include <filesystem>
#include <set>

#include "callbacks/line_model.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

using Names = std::set<std::string>;

Names files_in(const TemporaryFolder& folder) {
  Names names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(folder.path()).generic_string());
  }
  return names;
}

}  // namespace

TEST_CASE("ModelCheckpoint fills in its path as Python would, and makes the folders") {
  const TemporaryFolder folder;
  Model model = scripted_model();
  play(model, {2, 0.375},
       {ModelCheckpoint(folder / "a/b/{epoch:02d}-{val_loss:.2f}"), ModelCheckpoint(folder / "{epoch}/{{{val_loss}}}"),
        ModelCheckpoint(folder / "{val_loss:.1e}_{val_loss:06.1f}_{epoch:2}")});
  CHECK(files_in(folder) ==
        Names{"a/b/01-2.00", "a/b/02-0.38", "1/{2.0}", "2/{0.375}", "2.0e+00_0002.0_ 1", "3.8e-01_0000.4_ 2"});
  CHECK(slope(load_model(folder / "a/b/01-2.00")) == 2);
}

TEST_CASE("ModelCheckpoint refuses a path that cannot work before the first step") {
  const TemporaryFolder folder;
  detail::write_file(folder / "file", "");
  Model model = scripted_model();
  const auto refuses = [&](const std::string& name, std::initializer_list<std::string> fragments) {
    check_error([&] { play(model, {1}, {ModelCheckpoint(folder / name)}); }, fragments);
  };
  refuses("{val_acc}", {"'val_acc'", "epoch", "val_loss"});
  refuses("{batch}", {"'batch'"});
  refuses("{epoch", {"brace"});
  refuses("epoch}", {"brace"});
  refuses("{epoch:999999d}", {"999999d"});
  refuses("{loss:%s}", {"'%s'"});
  refuses("{loss:02d}", {"loss", "whole number"});
  refuses("model.keras", {"model.keras", ".safetensors"});
  refuses("file/model", {"cannot make the folder", "file"});
  CHECK(model.optimizer().iterations() == 0);
  CHECK(files_in(folder) == Names{"file"});
  check_error([] { const ModelCheckpoint bad("m", {.save_best_only = true, .save_freq = 2}); }, {"val_loss", "steps"});
}

TEST_CASE("save_best_only saves what beats the best and the threshold") {
  const TemporaryFolder folder;
  Model model = scripted_model();
  play(model, {3, 2, 2, 4, 1},
       {ModelCheckpoint(folder / "min{epoch}", {.save_best_only = true}),
        ModelCheckpoint(folder / "max{epoch}", {.save_best_only = true, .mode = "max"}),
        ModelCheckpoint(folder / "low{epoch}", {.save_best_only = true, .initial_value_threshold = 2})});
  CHECK(files_in(folder) == Names{"min1", "min2", "min5", "max1", "max4", "low5"});
}

TEST_CASE("a resumed run does not overwrite the best checkpoint with a worse one") {
  const TemporaryFolder folder;
  const auto checkpoints = [&]() -> std::vector<AnyCallback> {
    return {ModelCheckpoint(folder / "last"), ModelCheckpoint(folder / "best", {.save_best_only = true})};
  };
  Model model = scripted_model();
  play(model, {3, 1}, checkpoints());
  Model resumed = load_model(folder / "last");
  play(resumed, {3, 1, 2}, checkpoints(), true);
  CHECK(slope(load_model(folder / "best")) == 1);
  CHECK(slope(load_model(folder / "last")) == 2);
}

TEST_CASE("save_freq counts steps across epochs, and each of its checkpoints resumes to the same end") {
  const TemporaryFolder folder;
  const auto train = [](Model model, const TemporaryFolder& into, bool resume) {
    model.fit(column({1, 2, 3}), column({1, 0, 2}),
              {.batch_size = 1,
               .epochs = 3,
               .verbose = 0,
               .callbacks = {ModelCheckpoint(into / "{epoch}-{batch}", {.save_freq = 2})},
               .resume = resume});
    return model.get_weights();
  };
  const std::vector<Tensor> straight = train(line_model(1, {.optimizer = "adam", .loss = "mse"}), folder, false);
  Names later = files_in(folder);
  CHECK(later == Names{"1-2", "2-1", "2-3", "3-2"});
  for (const std::string& name : files_in(folder)) {
    const TemporaryFolder again;
    later.erase(name);
    CHECK(same_bits(train(load_model(folder / name), again, true), straight));
    CHECK(files_in(again) == later);
  }
}

TEST_CASE("CSVLogger writes a row an epoch, replaces an old file, and appends if asked") {
  const TemporaryFolder folder;
  const std::string path = folder / "log.csv";
  const std::string header = "epoch,learning_rate,loss,val_loss\r\n";
  Model model = scripted_model();
  detail::write_file(path, "old");
  play(model, {1.5, 0.25}, {CSVLogger(path)});
  CHECK(detail::read_file(path) == header + "0,1,0,1.5\r\n1,1,0,0.25\r\n");
  play(model, {2}, {CSVLogger(path, {.append = true})});
  CHECK(detail::read_file(path) == header + "0,1,0,1.5\r\n1,1,0,0.25\r\n0,1,0,2\r\n");
  play(model, {2}, {CSVLogger(folder / "new.csv", {.separator = ";", .append = true})});
  CHECK(detail::read_file(folder / "new.csv") == "epoch;learning_rate;loss;val_loss\r\n0;1;0;2\r\n");

  const std::string from_editor =
      "\xEF\xBB\xBF"
      "epoch,learning_rate,loss,val_loss\n0,1,0,3";
  detail::write_file(path, from_editor);
  play(model, {2}, {CSVLogger(path, {.append = true})});
  CHECK(detail::read_file(path) == from_editor + "\r\n0,1,0,2\r\n");
}

TEST_CASE("CSVLogger keeps users' names as text") {
  const TemporaryFolder folder;
  const auto named = [](const char* name) {
    return Metric(name, [](const Tensor& y_true, const Tensor&) { return y_true - 1.5; }, {.traceable = true});
  };
  Model model = line_model(0, {.loss = "mae", .metrics = {named("=1+1"), named("@x"), named("a,\"b\"\nc")}});
  model.fit(column({0}), column({0}), {.verbose = 0, .callbacks = {CSVLogger(folder / "log.csv")}});
  CHECK(detail::read_file(folder / "log.csv") ==
        "epoch,'=1+1,'@x,\"a,\"\"b\"\"\nc\",learning_rate,loss\r\n0,-1.5,-1.5,-1.5,0.001,0\r\n");
}

TEST_CASE("CSVLogger's file of a resumed run is that of a straight one") {
  const TemporaryFolder folder;
  const std::vector<double> values{4, 3, 2, 1};
  Model model = scripted_model();
  play(model, values, {ModelCheckpoint(folder / "{epoch}"), CSVLogger(folder / "log.csv")});
  const std::string straight = detail::read_file(folder / "log.csv");
  Model resumed = load_model(folder / "2");
  play(resumed, values, {CSVLogger(folder / "log.csv")}, true);
  CHECK(detail::read_file(folder / "log.csv") == straight);
}

TEST_CASE("CSVLogger reports what it cannot write, and leaves another table alone") {
  const TemporaryFolder folder;
  Model model = scripted_model();
  check_error([&] { play(model, {1}, {CSVLogger(folder / "no/log.csv")}); }, {folder / "no/log.csv"});
  check_error([&] { play(model, {1}, {CSVLogger(folder / "no/log.csv", {.append = true})}); }, {folder / "no/log.csv"});
  CHECK(model.optimizer().iterations() == 0);
  detail::write_file(folder / "other.csv", "name,age\n");
  check_error([&] { play(model, {1}, {CSVLogger(folder / "other.csv", {.append = true})}); }, {"name,age", "val_loss"});
  CHECK(detail::read_file(folder / "other.csv") == "name,age\n");
  check_error([] { const CSVLogger bad("log.csv", {.separator = "ab"}); }, {"separator", "'ab'"});
  if (std::filesystem::is_character_file("/dev/full")) {
    check_error([&] { play(model, {1}, {CSVLogger("/dev/full", {.append = true})}); }, {"No space left"});
  } else {
    MESSAGE("SKIPPED a full disk: there is no /dev/full");
  }
}

TEST_CASE("a fit that is refused leaves an older log alone") {
  const TemporaryFolder folder;
  detail::write_file(folder / "log.csv", "old");
  Model model = scripted_model();
  check_error([&] { play(model, {1}, {CSVLogger(folder / "log.csv"), EarlyStopping({.monitor = "los"})}); }, {"'los'"});
  CHECK(detail::read_file(folder / "log.csv") == "old");
}

TEST_CASE("checkpoints do not grow with a long log, which still resumes") {
  const TemporaryFolder folder;
  const std::string path = folder / "log.csv";
  std::vector<double> values(1000, 0.123456789);
  Model model = scripted_model();
  play(model, values, {CSVLogger(path)});
  model.save(folder / "m");
  const std::string log = detail::read_file(path);
  CHECK(detail::read_file(folder / "m").size() < log.size() / 2);

  values.push_back(2);
  const Notices notices;
  const auto resumed_log = [&](const std::string& found) {
    detail::write_file(path, found);
    Model resumed = load_model(folder / "m");
    play(resumed, values, {CSVLogger(path)}, true);
    return detail::read_file(path);
  };
  CHECK((resumed_log(log + "1000,1,0,3\r\n") == log + "1000,1,0,2\r\n"));
  CHECK((resumed_log(log.substr(0, log.size() - 99)) == log + "1000,1,0,2\r\n"));
  CHECK(notices.text().empty());
  CHECK(resumed_log("") == "epoch,learning_rate,loss,val_loss\r\n1000,1,0,2\r\n");
  CHECK(notices.text().find("lacks the rows") != std::string::npos);
}

TEST_CASE("CSVLogger resumes from the state of older files, which is the whole log") {
  const TemporaryFolder folder;
  CSVLogger logger(folder / "log.csv");
  logger.restore({{"type", "CSVLogger"}, {"written", "epoch,loss\r\n0,1\r\n"}});
  logger.restore_tensors({});
  CHECK(detail::read_file(folder / "log.csv") == "epoch,loss\r\n0,1\r\n");
}

TEST_CASE("an extension that promises another format is refused, before any training") {
  const TemporaryFolder folder;
  Model model = scripted_model();
  for (const std::string end : {".onnx", ".TFLite", ".pb", ".pt", ".npz", ".json", ".gguf", ".safetensors.gz"}) {
    const std::string path = folder / ("m" + end);
    check_error([&] { model.save(path); }, {path, "models as .safetensors"});
    check_error([&] { model.save_weights(path); }, {path, "weights as .safetensors"});
    for (const std::string pattern : {"m", "{epoch}/m"}) {
      check_error([&] { play(model, {1}, {ModelCheckpoint(folder / (pattern + end))}); }, {"m" + end, ".safetensors"});
    }
  }
  CHECK(model.optimizer().iterations() == 0);
  CHECK(files_in(folder).empty());
  for (const char* name : {"m", "m.v2", "m.bin", "m.onnx.safetensors", "kept"}) model.save(folder / name);
  CHECK(files_in(folder).size() == 5);
}
