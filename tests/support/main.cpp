#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <atomic>
#include <iostream>
#include <string_view>

#include "oribi/detail/system.hpp"
#include "oribi/error.hpp"
#include "oribi/settings.hpp"

// Tests ask for absurd amounts of memory, at which AddressSanitizer would otherwise end the process.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this name.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
// Two threads may load one library. The loader's lock orders them, but ThreadSanitizer does not see that lock.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): likewise.
extern "C" const char* __tsan_default_suppressions() { return "race:SharedLibrary::SharedLibrary"; }

namespace {

/// doctest has no way to skip a case that has begun. This counts one as skipped, and not as passed, if it asserts
/// nothing or gives a MESSAGE that starts with "SKIPPED:".
class SkipCounter : public doctest::IReporter {
 public:
  explicit SkipCounter(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    has_skipped_ = false;
  }
  void log_message(const doctest::MessageData& message) override {
    if (std::string_view(message.m_string.c_str()).starts_with("SKIPPED:")) has_skipped_ = true;
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (!stats.testCaseSuccess || (stats.numAssertsCurrentTest > 0 && !has_skipped_)) return;
    --doctest::detail::g_cs->numTestCasesPassingFilters;
    if (!has_skipped_) std::cout << "SKIPPED: '" << name_ << "' checks nothing here\n";
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

 private:
  const char* name_ = "";
  std::atomic<bool> has_skipped_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  // A developer's own settings reach neither this program nor those that it starts.
  oribi::detail::set_environment("ORIBIRC", "none");
  oribi::detail::set_environment("ORIBI_FLAGS", std::nullopt);
  const std::optional<std::string> drivers = oribi::detail::environment("OCL_ICD_FILENAMES");
  try {
    oribi::configure({.device = oribi::detail::environment("ORIBI_TEST_DEVICE").value_or("cpu"),
                      .cudnn = oribi::detail::environment("ORIBI_TEST_CUDNN")});
  } catch (const oribi::Error& error) {
    std::cout << "SKIPPED: " << error.what() << "\n";
    return skipped;
  }
  // Khronos's loader cuts this list short as it reads it, and child processes would lose the other drivers.
  oribi::detail::set_environment("OCL_ICD_FILENAMES", drivers);
  doctest::registerReporter<SkipCounter>("skips", 1, false);
  return doctest::Context(argc, argv).run();
}
