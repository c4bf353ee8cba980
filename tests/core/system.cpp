// What differs between operating systems.
#include "oribi/detail/system.hpp"

#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>

#include "../../backends/cpu/processor.hpp"
#include "modules.hpp"
#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/per_thread.hpp"
#include "oribi/detail/process.hpp"
#include "oribi/detail/shell.hpp"
#include "oribi/detail/text.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

detail::ChildResult run_child(std::vector<std::string> words, const detail::ChildOptions& options = {}) {
  const char* const file = on_windows ? "child.exe" : "child";
  words.insert(words.begin(), detail::path_text(detail::binary_directory() / "stand_in" / file));
  return detail::run_process(words, options);
}

TEST_CASE("a child gets its arguments and variables as they are, and no input") {
  std::vector<std::string> words{"exit"};
  std::string expected;
  for (const char* word : {"", "a b", "\"", R"(a\"b)", R"(c:\a b\)", R"(\\)", "%PATH% $HOME *", "\t", "é猫😀"}) {
    words.emplace_back(word);
    expected += detail::text('[', word, "]\n");
  }
  const ScopedVariable inherited("ORIBI_TEST_WORD", "é猫");
  const detail::ChildResult result = run_child(words);
  CHECK(result.status == 3);
  CHECK(result.out == expected);
  CHECK(result.err == "é猫");
  CHECK(run_child({"exit"}, {.environment = {{"ORIBI_TEST_WORD", "a=😀"}}}).err == "a=😀");
  CHECK(run_child({"exit"}, {.environment = {{"ORIBI_TEST_WORD", std::nullopt}}}).err == "unset");
  CHECK(run_child({"flood"}).out.size() == 3000000);
}

TEST_CASE("a child that crashes, hangs or is missing is told apart") {
  const detail::ChildResult crashed = run_child({"crash", "so far"});
  CHECK(crashed.status == -1);
  CHECK(crashed.out == "[so far]\n");
  CHECK(crashed.crash.starts_with(on_windows ? "exception 0xc0000005" : "signal 9"));
  const detail::ChildResult hung = run_child({"hang"}, {.timeout_seconds = 0.05});
  CHECK(hung.timed_out);
  CHECK(hung.crash.empty());
  const TemporaryFolder folder;
  check_error([&] { detail::run_process({folder / "absent"}); }, {"cannot start", folder / "absent"});
  CHECK_FALSE(detail::process_has_ended(detail::process_id()));
}

TEST_CASE("the cache and the settings lie in the system's usual folders") {
  const ScopedVariable home(on_windows ? "USERPROFILE" : "HOME", "/é");
  const ScopedVariable local("LOCALAPPDATA", "/local");
  const ScopedVariable roaming("APPDATA", "/roaming");
  const ScopedVariable no_cache("XDG_CACHE_HOME", std::nullopt);
  const ScopedVariable no_config("XDG_CONFIG_HOME", std::nullopt);
  CHECK(detail::home_directory() == detail::path_of("/é"));
  CHECK(detail::cache_directory() == detail::path_of(on_windows ? "/local/oribi" : "/é/.cache/oribi"));
  CHECK(detail::config_directory() == detail::path_of(on_windows ? "/roaming/oribi" : "/é/.config/oribi"));
  const ScopedVariable cache("XDG_CACHE_HOME", "/猫");
  CHECK(detail::cache_directory() == detail::path_of("/猫/oribi"));
}

TEST_CASE("a file has the name that was asked for, and its bytes as they are") {
  const TemporaryFolder folder;
  const std::string bytes("a\r\nb\n\x1A\0c", 8);
  detail::write_file(detail::path_of(folder / "é猫😀"), bytes);
  detail::append_file(detail::path_of(folder / "é猫😀"), "\n");
  CHECK((std::filesystem::directory_iterator(folder.path())->path().filename() == u"é猫😀"));
  CHECK(detail::read_file(folder.path() / u"é猫😀") == bytes + "\n");
  if (on_windows) check_error([] { detail::path_of("caf\xE9"); }, {"caf", "not UTF-8"});
}

TEST_CASE("a save waits for a reader that holds the old file for a moment") {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "file";
  detail::write_file(path, "old");
  std::ifstream reader(path);
  std::thread closer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    reader.close();
  });
  CHECK_NOTHROW(detail::write_file(path, "new"));
  closer.join();
  CHECK(detail::read_file(path) == "new");
}

TEST_CASE("no library is loaded from the working directory") {
  const TemporaryFolder folder;
  const std::string file = detail::module_file("planted");
  std::filesystem::copy_file(detail::binary_directory() / "stand_in" / "other_version" / detail::module_file("cuda"),
                             folder.path() / file);
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  {
    const ScopedVariable path("PATH", detail::text('.', detail::path_list_separator, detail::path_list_separator));
    CHECK_THROWS_AS(backend::SharedLibrary({file}), std::runtime_error);
    check_error([] { detail::load_module("planted"); }, {file, "is not in"});
  }
  std::filesystem::current_path(before);
  // It does load from where the user points.
  const ScopedVariable path("PATH", folder / "");
  CHECK(backend::SharedLibrary({on_windows ? file : folder / file}).path() == folder / file);
}

TEST_CASE("a thread's own values are whole when they are destroyed") {
  static std::atomic<int> whole{0};
  struct Witness {
    std::vector<int> values{1, 2, 3};
    ~Witness() { whole += values == std::vector{1, 2, 4} ? 1 : 0; }
  };
  for (int turn = 0; turn < 4; ++turn) {
    std::thread([] {
      thread_local detail::PerThread<Witness> witness;
      ++witness->values.back();
    }).join();
  }
  CHECK(whole == 4);
}

TEST_CASE("a printed command is quoted for the system's shell") {
  CHECK(detail::shell_command({"my tool", "--x", R"(a\b)", "it's $5", "‘", "-a.b", "a,b", ""}) ==
        (on_windows ? R"(& 'my tool' --x a\b 'it''s $5' '‘‘' '-a.b' 'a,b' '')"
                    : R"('my tool' --x 'a\b' 'it'\''s $5' '‘' -a.b a,b '')"));
}

#if defined(__x86_64__) && defined(__GNUC__)
#endif

}  // namespace
}  // namespace oribi::testing
