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
