#include "oribi/detail/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include "file_calls.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

class OutputPipe {
 public:
  OutputPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: ", system_reason());
    fcntl(reader(), F_SETFL, O_NONBLOCK);
  }
  OutputPipe(const OutputPipe&) = delete;
  OutputPipe& operator=(const OutputPipe&) = delete;
  ~OutputPipe() {
    for (const int end : ends_) close(end);
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }

  /// Takes what is there, but no more than a pipe can hold, so that a child that never stops writing still times out.
  void drain(std::string& into) const {
    std::array<char, 4096> block{};
    for (int turn = 0; turn < 256; ++turn) {
      const ssize_t count = read(reader(), block.data(), block.size());
      if (count <= 0) return;
      into.append(block.data(), count);
    }
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> child_environment(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(text(name, '=', *value));
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t spawn_child(std::vector<std::string> words, const EnvironmentChanges& changes, int out, int err) {
  std::vector<std::string> entries = child_environment(changes);
  const std::vector<char*> arguments = null_terminated(words);
  const std::vector<char*> variables = null_terminated(entries);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, err, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int refusal = posix_spawn(&child, arguments.front(), &streams, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  if (refusal != 0) fail("cannot start ", words.front(), ": ", std::generic_category().message(refusal));
  return child;
}

}  // namespace

ChildResult run_process(const std::vector<std::string>& words, const ChildOptions& options) {
  const OutputPipe out;
  const OutputPipe err;
  const pid_t child = spawn_child(words, options.environment, out.writer(), err.writer());
  const auto start = std::chrono::steady_clock::now();
  ChildResult result;
  int status = 0;
  for (bool has_ended = false; !has_ended;) {
    std::array<pollfd, 2> pipes{{{out.reader(), POLLIN, 0}, {err.reader(), POLLIN, 0}}};
    poll(pipes.data(), pipes.size(), 5);
    has_ended = waitpid(child, &status, WNOHANG) != 0;
    out.drain(result.out);
    err.drain(result.err);
    const double overdue =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() - options.timeout_seconds;
    if (has_ended || overdue < 0) continue;
    if (result.timed_out && overdue > 2) break;  // One that is stuck in a driver outlives SIGKILL.
    result.timed_out = true;
    kill(child, SIGKILL);
  }
  result.status = WIFEXITED(status) && !result.timed_out ? WEXITSTATUS(status) : -1;
  if (WIFSIGNALED(status) && !result.timed_out) {
    result.crash = text("signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ")");
  }
  return result;
}

int process_id() { return getpid(); }

bool process_has_ended(int id) { return kill(id, 0) != 0 && errno == ESRCH; }

}  // namespace oribi::detail
