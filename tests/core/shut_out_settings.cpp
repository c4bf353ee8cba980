#include "oribi/detail/files.hpp"
#include "oribi/detail/process.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// What a program that calls `ignore_user_settings` in this way, and then predicts, has to say.
std::string said_by_app(const std::string& way, const detail::EnvironmentChanges& variables) {
  const auto app = detail::binary_directory() / "stand_in" / (on_windows ? "child.exe" : "child");
  return detail::run_process({detail::path_text(app), "app", way}, {variables}).out;
}

TEST_CASE("an app shuts out its users' settings, in C++ and in C") {
  const TemporaryFolder folder;
  detail::write_file(folder.path() / "rc", "devise = cpu\n");
  const std::vector<detail::EnvironmentChanges> users{{{"ORIBI_FLAGS", "floatX=float64,threads=1"}},
                                                      {{"ORIBI_FLAGS", "flaotX=float32"}},
                                                      {{"ORIBI_FLAGS", "memory_limit=1"}},
                                                      {{"ORIBIRC", folder / "rc"}},
                                                      {{"ORIBI_CPU_TARGET", "avx3"}}};
  for (const detail::EnvironmentChanges& variables : users) {
    CHECK(said_by_app("never", variables).starts_with("error: "));
    for (const char* way : {"c++", "c"}) CHECK(said_by_app(way, variables) == "6, threads 0");
  }
  CHECK(said_by_app("late", users.front()) == "6, threads 0");
}

}  // namespace
}  // namespace oribi::testing
