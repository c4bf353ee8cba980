// What the examples print and save.
#include <cmath>
#include <limits>

#include "examples/process.hpp"
#include "examples/tiny_data.hpp"
#include "oribi/datasets.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/model.hpp"

using namespace oribi;
using namespace oribi::testing;

TEST_CASE("--json prints one object an epoch and nothing else, and the saved model is right on raw pictures") {
  const TemporaryFolder folder;
  const Outcome run = succeed("mnist_cnn", {"--data", tiny_data(), "--json", "--epochs=3", "--batch-size", "16",
                                            "--precision", "fp32", "--save", folder / "m.safetensors"});
  const std::vector<Config> epochs = run.objects();
  REQUIRE(epochs.size() == 3);
  for (std::int64_t i = 0; i < 3; ++i) {
    const Config& epoch = epochs[i];
    const double seconds = epoch["seconds"].as_number();
    CHECK(epoch["epoch"].as_integer() == i + 1);
    CHECK(epoch["step_us"].as_number() == doctest::Approx(seconds * 1e6 / 7));
    CHECK(epoch["samples_per_second"].as_number() == doctest::Approx(tiny_train_size / seconds));
    CHECK(epoch["device"].as_string() == default_device().name());
    CHECK(epoch["dataset"].as_string() == "mnist");
    CHECK(epoch["ranks"].as_integer() == 1);
    CHECK(std::abs(epoch["data_wait"].as_number() - 0.5) <= 0.5);
    CHECK(epoch["bytes_in_use"] == epochs[std::min<std::int64_t>(i, 1)]["bytes_in_use"]);
  }
  CHECK(epochs[2]["loss"].as_number() < epochs[0]["loss"].as_number() / 2);
  CHECK(epochs[2]["accuracy"].as_number() > 0.7);
  CHECK(epochs[2]["val_accuracy"].as_number() > 0.9);
  CHECK(mentions(run.err, "Training on " + default_device().name()));

  const Model model = load_model(folder / "m.safetensors");
  CHECK(model.count_params() == 600810);
  const Logs logs = model.evaluate(datasets::mnist({.directory = tiny_data()}).test);
  CHECK(logs["loss"] == doctest::Approx(epochs[2]["val_loss"].as_number()).epsilon(1e-4));
  CHECK(logs["accuracy"] == doctest::Approx(epochs[2]["val_accuracy"].as_number()));
}

TEST_CASE("a log starts with the device and precision, and has a line an epoch; --limit leaves validation whole") {
  const TemporaryFolder folder;
  const Outcome run = succeed("cifar10_quick", {"--data", tiny_data(), "--limit", "15", "--save", folder / "m",
                                                "--report", folder / "my report.html"});
  const std::string first_line = run.out.substr(0, run.out.find('\n'));
  CHECK(first_line.starts_with("Training on " + default_device().name()));
  CHECK(mentions(first_line, default_device().is_cpu() ? "fp32" : "tf32"));
  CHECK(first_line.ends_with("; seed 0"));
  CHECK(mentions(run.out, "15 training and 30 test"));
  CHECK(mentions(run.out, "\nEpoch 4/4 - "));
  CHECK_FALSE(mentions(run.out, "\r"));
  CHECK(run.err.empty());

  const Model model = load_model(folder / "m");
  CHECK(model.count_params() == 462410);
  CHECK(model.optimizer().iterations() == 4 * 2);
  CHECK(model.class_names().at(0) == "airplane");
  const std::string page = detail::read_file(folder / "my report.html");
  CHECK(mentions(page, " of 30 validation samples are right"));
  CHECK(mentions(page, "--report &#39;" + folder / "my report.html&#39;"));
}

TEST_CASE("cifar10_wide trains") {
  const Outcome run =
      succeed("cifar10_wide", {"--data", tiny_data(), "--json", "--epochs", "1", "--limit", "4", "--val-limit", "2"});
  REQUIRE(run.objects().size() == 1);
  CHECK(run.objects()[0]["dataset"].as_string() == "cifar10");
  CHECK(run.objects()[0]["loss"].as_number() > 0);
  CHECK(mentions(run.err, "4 training and 2 test"));
  CHECK(mentions(run.err, "Total params: 1,189,066"));
}

TEST_CASE("a loss that is NaN is null in JSON") {
  const TemporaryFolder folder;
  const Words flags{"--data", tiny_data(), "--json", "--limit", "10", "--val-limit", "10"};
  succeed("cifar10_quick", flags + Words{"--epochs", "1", "--save", folder / "m"});
  const Model model = load_model(folder / "m");
  model.weights().back().assign(full({10}, std::numeric_limits<double>::quiet_NaN()));
  model.save(folder / "m");
  const Outcome run =
      succeed("cifar10_quick", flags + Words{"--epochs", "2", "--resume", folder / "m", "--report", folder / "r.html"});
  CHECK(run.objects().at(0)["loss"].is_null());
  // The report of a resumed run has the earlier epochs too.
  CHECK(mentions(detail::read_file(folder / "r.html"), "<title>epoch 1: "));
}

TEST_CASE("without MNIST or a network, Fashion-MNIST stands in loudly, but never under --data") {
  const TemporaryFolder folder;
  write_tiny_idx(folder.path() / "fashion_mnist");
  const Words flags{"--json", "--epochs", "1", "--limit", "10"};
  const Outcome run = succeed("mnist_cnn", flags, {.environment = {{"ORIBI_DATA", folder.text()}}});
  CHECK(run.objects().at(0)["dataset"].as_string() == "fashion_mnist");
  CHECK(mentions(run.err, "WARNING"));
  CHECK(mentions(run.err, "FASHION-MNIST"));

  const Outcome refused = Process("mnist_cnn", flags + Words{"--data", folder.text()}).finish();
  CHECK(refused.status == 1);
  CHECK(mentions(refused.err, folder / "mnist"));
}

TEST_CASE("--compare trains the same model on each path, and says why one is missing") {
  const bool has_gpu = !default_device().is_cpu();
  const Words flags{"--compare", "--json",  "--data", tiny_data(),   "--epochs",
                    "2",         "--cudnn", "auto",   "--precision", "fp32"};
  const Outcome run = has_gpu ? succeed("cifar10_quick", flags)
                              : succeed("cifar10_quick", flags + Words{"--device", "auto"},
                                        {.environment = {{"CUDA_VISIBLE_DEVICES", ""}}});
  const std::vector<Config> epochs = run.objects();
  const std::size_t before_opencl = has_gpu ? 6 : 2;
  REQUIRE(epochs.size() == before_opencl + (mentions(run.err, "OpenCL: not run: ") ? 0 : 2));
  for (std::size_t i = 0; i < epochs.size(); ++i) {
    const std::string device = i < 2 ? "cpu" : default_device().name();
    CHECK(epochs[i]["device"].as_string().starts_with(i < before_opencl ? device : "opencl"));
    CHECK(epochs[i]["cudnn"].as_string() == (i < 4 || i >= before_opencl ? "off" : "on"));
    CHECK(epochs[i]["loss"].as_number() == doctest::Approx(epochs[i % 2]["loss"].as_number()).epsilon(0.02));
  }
  CHECK(mentions(run.err, "\n| CPU "));
  CHECK(mentions(run.err, "\n| OpenCL "));
  CHECK(mentions(run.err, " 1.0x |"));
  CHECK(mentions(run.err, "GPU with cuDNN: not run: cannot use device 'cuda'") == !has_gpu);
}

TEST_CASE("--help lists the flags") { CHECK(mentions(succeed("cifar10_cnn", {"--help"}).out, "--val-limit N")); }
