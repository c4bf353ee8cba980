#include "cli/program.hpp"
#include "oribi/detail/process.hpp"

namespace oribi::testing {
namespace {

// A sanitizer reserves terabytes.
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
constexpr bool can_limit_address_space = true;
#else
constexpr bool can_limit_address_space = false;
#endif

TEST_CASE("train and predict work under ulimit -v, with products that OpenBLAS would take" *
          doctest::skip(!can_limit_address_space)) {
  const Workspace files;
  Sequential wide{Input({512}), Dense(512)};
  wide.compile({.optimizer = "sgd", .loss = "mse"});
  const std::string model = files.model("wide.safetensors", wide);
  const std::string x = files.array("x.npy", ones({512, 512}));
  const std::string program = detail::path_text(detail::binary_directory().parent_path() / "oribi");
  for (const char* megabytes : {"150", "200", "300", "500"}) {
    for (const Words& command : {Words{"train", "--model", model, "--x", x, "--y", x, "--epochs", "1"},
                                 Words{"predict", model, x, "--output", files / "y.npy"}}) {
      const Words limited{"/bin/sh", "-c", detail::text("ulimit -v ", megabytes, R"(000 && exec "$0" "$@")"), program};
      const detail::ChildResult result =
          detail::run_process(limited + command + Words{"--batch-size", "512", "--device", "cpu", "--threads", "2"},
                              {.timeout_seconds = 20});
      INFO(megabytes, " MB: ", result.err);
      CHECK(result.status == 0);
    }
  }
}

}  // namespace
}  // namespace oribi::testing
