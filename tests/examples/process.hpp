// Runs a built program, with no way to download anything.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

inline constexpr int kill_signal = 9;  ///< SIGKILL, which Windows does not name.

struct Outcome {
  int status = 0;  ///< Minus the signal's number, if one ended it.
  std::string out;
  std::string err;

  /// Each line of `out`, which must be a JSON object.
  std::vector<Config> objects() const;
};

struct ProcessOptions {
  std::map<std::string, std::string> environment{};
  std::optional<std::int64_t> file_size_limit{};
};

class Process {
 public:
  /// `command` starts with the program's path from the build folder.
  explicit Process(Words command, const ProcessOptions& options = {});
  /// An example, on the device under test.
  Process(const std::string& example, const Words& flags, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Fails the test if the program ends first.
  void wait_until(const std::function<bool()>& condition);
  /// On either stream.
  void wait_for_text(const std::string& part);
  /// On Windows, SIGINT is Ctrl-C and SIGTERM is Ctrl-Break.
  void send(int signal) const;
  Outcome finish();

 private:
  Outcome output_so_far() const;
  void start(Words command, const ProcessOptions& options);
  bool has_ended(bool wait);

  TemporaryFolder folder_;
#ifdef _WIN32
  std::shared_ptr<void> handle_;
#else
  int id_ = 0;
#endif
  std::optional<int> status_;
};

/// Runs it to its end, which must be a success.
Outcome succeed(const std::string& example, const Words& flags, const ProcessOptions& options = {});

bool mentions(const std::string& text, const std::string& part);

}  // namespace oribi::testing
