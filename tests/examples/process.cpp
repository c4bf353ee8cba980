#include "examples/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <sstream>
#include <thread>

#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::testing {
namespace {

/// A loopback port that this process holds but does not listen on, so that every connection is refused.
int refusing_port() {
  static const int port = [] {
    const int held = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t length = sizeof(address);
    REQUIRE(bind(held, reinterpret_cast<sockaddr*>(&address), length) == 0);
    REQUIRE(getsockname(held, reinterpret_cast<sockaddr*>(&address), &length) == 0);
    return ntohs(address.sin_port);
  }();
  return port;
}

Words environment_for(std::map<std::string, std::string> variables, const TemporaryFolder& home) {
  variables.insert({{"ORIBI_DATA", ""},
                    {"ORIBI_DATA_MIRROR", detail::text("http://127.0.0.1:", refusing_port())},
                    {"no_proxy", "*"},
                    {"XDG_CACHE_HOME", home / "cache"}});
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

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::vector<Config> Outcome::objects() const {
  std::vector<Config> parsed;
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);) {
    parsed.push_back(Config::parse(line));
    REQUIRE(parsed.back().is_object());
  }
  return parsed;
}

// The last of two flags wins, so a test can name its own.
Process::Process(const std::string& example, const Words& flags, const ProcessOptions& options)
    : Process(Words{"examples/" + example, "--device", settings().device, "--cudnn", settings().cudnn} + flags,
              options) {}

Process::Process(Words command, const ProcessOptions& options) {
  const std::string program = detail::path_text(detail::binary_directory() / ".." / command.front());
  command.front() = program;
  Words entries = environment_for(options.environment, folder_);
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
    execve(program.c_str(), arguments.data(), variables.data());
    _exit(127);
  }
  close(out);
  close(err);
  REQUIRE(id_ > 0);
}

Process::~Process() {
  send(SIGKILL);
  has_ended(true);
}

bool Process::has_ended(bool wait) {
  int status = 0;
  if (!status_ && waitpid(id_, &status, wait ? 0 : WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return status_.has_value();
}

Outcome Process::output_so_far() const {
  return {status_.value_or(0), detail::read_file(folder_ / "out"), detail::read_file(folder_ / "err")};
}

void Process::wait_until(const std::function<bool()>& condition) {
  while (!condition()) {
    if (has_ended(false) && !condition()) FAIL("the program ended too soon: ", output_so_far().err);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void Process::wait_for_text(const std::string& part) {
  wait_until([&] {
    const Outcome outcome = output_so_far();
    return mentions(outcome.out + outcome.err, part);
  });
}

void Process::send(int signal) const {
  if (!status_) kill(id_, signal);
}

Outcome Process::finish() {
  has_ended(true);
  return output_so_far();
}

Outcome succeed(const std::string& example, const Words& flags, const ProcessOptions& options) {
  Outcome outcome = Process(example, flags, options).finish();
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome;
}

}  // namespace oribi::testing
