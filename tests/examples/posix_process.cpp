#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "examples/process.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::testing {
namespace {

Words environment_for(std::map<std::string, std::string> variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string inherited = *entry;
    variables.emplace(inherited.substr(0, inherited.find('=')), inherited.substr(inherited.find('=') + 1));
  }
  Words entries;
  for (const auto& [name, value] : variables) entries.push_back(detail::text(name, '=', value));
  return entries;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

void Process::start(Words command, const ProcessOptions& options) {
  Words entries = environment_for(options.environment);
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(entries);
  const int out = open((folder_ / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const int err = open((folder_ / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  id_ = fork();
  if (id_ == 0) {
    if (options.file_size_limit) {
      const auto bytes = static_cast<rlim_t>(*options.file_size_limit);
      const rlimit limit{bytes, bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    execve(arguments.front(), arguments.data(), variables.data());
    _exit(127);
  }
  close(out);
  close(err);
  REQUIRE(id_ > 0);
}

bool Process::has_ended(bool wait) {
  int status = 0;
  if (!status_ && waitpid(id_, &status, wait ? 0 : WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return status_.has_value();
}

void Process::send(int signal) const {
  if (!status_) kill(id_, signal);
}

}  // namespace oribi::testing
#endif
