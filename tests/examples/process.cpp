#include "examples/process.hpp"

#include <chrono>
#include <sstream>
#include <thread>

#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "support/sockets.hpp"

namespace oribi::testing {
namespace {

/// A loopback port that this process holds but does not listen on, so that every connection is refused.
int refusing_port() {
  static const int port = bind_to_loopback(open_socket());
  return port;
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
  command.front() = detail::path_text(detail::binary_directory() / ".." / command.front());
  ProcessOptions offline = options;
  offline.environment.insert({{"ORIBI_DATA", ""},
                              {"ORIBI_DATA_MIRROR", detail::text("http://127.0.0.1:", refusing_port())},
                              {"no_proxy", "*"},
                              {"XDG_CACHE_HOME", folder_ / "cache"}});
  start(std::move(command), offline);
}

Process::~Process() {
  send(kill_signal);
  has_ended(true);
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
