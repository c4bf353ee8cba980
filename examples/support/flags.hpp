#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "oribi/error.hpp"

namespace example {

/// The command line itself is wrong, which gives exit status 2.
class UsageError : public oribi::Error {
 public:
  using Error::Error;
};

std::string program_name(const std::string& path);

/// docs/examples.md describes these. A text is empty if its flag is absent.
struct Flags {
  std::vector<std::string> command;  ///< As typed, with each value as a word of its own.
  std::string data;
  std::string device = "auto";
  std::string cudnn = "auto";
  std::string precision;
  std::string save;
  std::string resume;
  std::string report;
  std::optional<std::int64_t> seed;
  std::optional<std::int64_t> epochs;
  std::optional<std::int64_t> batch_size;
  std::optional<std::int64_t> limit;
  std::optional<std::int64_t> val_limit;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> workers;
  std::int64_t memory_limit = 0;
  bool deterministic = false;
  bool deterministic_backward_filter = false;
  bool deterministic_backward_data = false;
  bool no_augment = false;
  bool json = false;
  bool compare = false;
  bool profile = false;
  bool help = false;

  /// Such as "mnist_cnn".
  std::string program() const { return program_name(command.front()); }
  /// Where text for people goes: standard error with --json, else standard output.
  std::ostream& log() const;
  /// The command with `flag`, which takes a value, given this one.
  std::vector<std::string> command_with(const std::string& flag, const std::string& value) const;
};

/// `words` starts with the program. Throws UsageError.
Flags parse_flags(const std::vector<std::string>& words);
std::string help_text(const std::string& program);

}  // namespace example
