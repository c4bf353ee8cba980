// Other threads are at work while the process exits or forks. Each case runs this program again, on a skipped one.
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "oribi/detail/files.hpp"
#include "oribi/detail/process.hpp"
#include "training/models.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace oribi::testing {
namespace {

void check_own_process(const std::string& name, int times) {
  for (int time = 0; time < times; ++time) {
    const detail::ChildResult result = detail::run_process(
        {detail::path_text(detail::executable_path()), "--no-skip", "-tc=in a process of its own: " + name},
        {{{"ORIBI_TEST_DEVICE", "cpu"},
          {"TSAN_OPTIONS", "atexit_sleep_ms=0 report_thread_leaks=0"},
          {"LSAN_OPTIONS", "detect_leaks=0"}}});
    INFO(result.crash, result.out, result.err);
    CHECK(result.status == 0);
    CHECK(result.out.find(" 1 passed") != std::string::npos);
  }
}

/// Has a detached thread call each for ever, with the number of the turn. Returns when all are under way.
void keep_running(const std::vector<std::function<void(int)>>& loops) {
  const auto started = std::make_shared<std::atomic<std::size_t>>(0);
  for (const auto& loop : loops) {
    std::thread([=] {
      loop(0);
      ++*started;
      for (int turn = 1;; ++turn) loop(turn);
    }).detach();
  }
  while (*started < loops.size()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

std::string saved_bytes(const Model& model) {
  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  return detail::read_file(folder.path() / "model.safetensors");
}

/// With more batch sizes than a model keeps plans for.
std::vector<std::function<void(int)>> loops_on(const Model& model, const Dataset& cached) {
  const Tensor images = small_images(150).tensors().x;
  const auto predict = [=](int turn) { model.predict(images.rows(0, 1 + (turn % 150)), {.batch_size = 150}); };
  return {predict, predict, [file = saved_bytes(model)](int) { load_model(std::as_bytes(std::span(file))); },
          [=](int) { small_convnet().fit(cached, {.verbose = 0}); }, [](int) { settings(); }};
}

/// Long enough for the other threads to run into what the exit has destroyed.
void linger_at_exit() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }
// Before `main`, so that it runs after the destructors of all that is made later.
[[maybe_unused]] const int lingers_at_exit = std::atexit(linger_at_exit);

TEST_SUITE_BEGIN("threads");

TEST_CASE("in a process of its own: exit" * doctest::skip()) {
  std::vector<std::function<void(int)>> loops = loops_on(small_convnet(), streamed(small_images(8), 2));
  loops.emplace_back([large = ones({512, 512})](int) { matmul(large, large); });  // OpenBLAS's, if it is there.
  keep_running(loops);
  check_values(line_model(2).predict(column({3})), {6});
}

TEST_CASE("main may return while other threads predict, load, fit and multiply") { check_own_process("exit", 5); }

#ifndef _WIN32
TEST_CASE("in a process of its own: fork" * doctest::skip()) {
  const Model model = small_convnet();
  const Dataset cached = streamed(small_images(8), 2).cache();
  const Tensor images = small_images(8).tensors().x;
  const Tensor expected = model.predict(images);
  const std::string file = saved_bytes(model);
  keep_running(loops_on(model, cached));
  for (int child = 0; child < 10; ++child) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const pid_t id = fork();
    if (id == 0) {
      alarm(30);
      const Model loaded = load_model(std::as_bytes(std::span(file)));
      const bool is_right =
          same_bits(model.predict(images), expected) && same_bits(loaded.predict(cached.tensors().x), expected);
      _exit(is_right ? 0 : 1);
    }
    int status = -1;
    REQUIRE(waitpid(id, &status, 0) == id);
    REQUIRE(status == 0);
  }
}

// The sanitizers' allocators have locks of their own, which a child may inherit.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool has_sanitizer = true;
#else
constexpr bool has_sanitizer = false;
#endif

TEST_CASE("a forked child predicts and loads, whatever its parent's threads were doing" *
          doctest::skip(has_sanitizer)) {
  check_own_process("fork", 1);
}
#endif

TEST_SUITE_END();

}  // namespace
}  // namespace oribi::testing
