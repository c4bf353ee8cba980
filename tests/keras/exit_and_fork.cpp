// The HDF5 library closes itself at exit, and has a lock that a forked child would inherit.
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "oribi/detail/files.hpp"
#include "oribi/detail/process.hpp"
#include "oribi/oribi.hpp"
#include "support/testing.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace oribi::testing {
namespace {

// Before `main`, so that other threads get to run into what the exit has closed.
[[maybe_unused]] const int lingers_at_exit =
    std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); });

TEST_CASE("in a process of its own: threads load Keras's files" * doctest::skip()) {
  const TemporaryFolder folder;
  Sequential({Input({2}), Dense(3), Dense(1)}).save(folder / "model.keras");
  const auto load = [file = detail::read_file(folder.path() / "model.keras")] {
    return load_model(std::as_bytes(std::span(file))).count_params();
  };
  for (int thread = 0; thread < 3; ++thread) {
    std::thread([=] {
      while (true) load();
    }).detach();
  }
  CHECK(load() == 13);
#if !defined(_WIN32) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  for (int child = 0; child < 3; ++child) {
    const pid_t id = fork();
    if (id == 0) {
      alarm(30);
      _exit(load() == 13 ? 0 : 1);
    }
    int status = -1;
    REQUIRE(waitpid(id, &status, 0) == id);
    REQUIRE(status == 0);
  }
#endif
}

TEST_CASE("a program may fork and exit while other threads load Keras's files") {
  for (int time = 0; time < 3; ++time) {
    const detail::ChildResult result = detail::run_process(
        {detail::path_text(detail::executable_path()), "--no-skip", "-tc=in a process of its own: threads load*"},
        {{{"ORIBI_TEST_DEVICE", "cpu"}, {"LSAN_OPTIONS", "detect_leaks=0"}}});
    INFO(result.crash, result.out, result.err);
    CHECK(result.status == 0);
    CHECK(result.out.find(" 1 passed") != std::string::npos);
  }
}

}  // namespace
}  // namespace oribi::testing
