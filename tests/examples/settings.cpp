#include "examples/process.hpp"
#include "examples/tiny_data.hpp"

using namespace oribi;
using namespace oribi::testing;

TEST_CASE("an example's own defaults yield to the user's settings") {
  const auto first_line_with = [](const std::string& flags, const Words& more = {}) {
    const Words few{"--data", tiny_data(), "--epochs", "1", "--limit", "2", "--val-limit", "2"};
    const Outcome run = succeed("mnist_cnn", few + more, {{{"ORIBI_FLAGS", flags}}});
    return run.out.substr(0, run.out.find('\n'));
  };
  const bool is_cpu = default_device().is_cpu();
  CHECK(mentions(first_line_with(is_cpu ? "precision=tf32" : "precision=fp32"), is_cpu ? "tf32" : "), fp32"));
  CHECK(mentions(first_line_with("precision=tf32,deterministic=true", {"--precision", "fp32"}), "fp32, deterministic"));
  CHECK(mentions(first_line_with("floatX=float64"), "float64"));
}

TEST_CASE("cifar10_record reports each run, and none learns from the one before") {
  const auto runs = [](const char* seed, const char* count) {
    return succeed("cifar10_record", {"--data", tiny_data(), "--limit", "20", "--val-limit", "10", "--epochs", "2",
                                      "--seed", seed, "--runs", count, "--deterministic", "--json"})
        .objects();
  };
  const std::vector<Config> both = runs("3", "2");
  REQUIRE(both.size() == 2);
  CHECK(both[0]["seconds"].as_number() > 0);
  CHECK(both[1]["seed"].as_integer() == 4);
  CHECK(both[1]["val_accuracy"] == runs("4", "1").at(0)["val_accuracy"]);
}

TEST_CASE("custom_kernel checks its product on a GPU, and on the CPU says why it cannot") {
  const Outcome run = Process("custom_kernel", {}).finish();
  if (default_device().is_cpu()) {
    CHECK(run.status == 1);
    CHECK(mentions(run.err, "no source for the CPU"));
  } else {
    CHECK_MESSAGE(run.out.ends_with("OK\n"), run.err);
    CHECK(run.status == 0);
  }
}

TEST_CASE("every kind of example reads its arguments in Unicode") {
  for (const char* example : {"mnist_cnn", "cifar10_record", "custom_kernel"}) {
    const Outcome run = Process(example, {"--é猫"}).finish();
    CHECK(run.status != 0);
    CHECK_MESSAGE(mentions(run.err, "--é猫"), example, ": ", run.err);
  }
}
