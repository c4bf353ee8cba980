#include "command_line/ranks.hpp"

#include <iostream>
#include <streambuf>

#include "oribi/detail/follower.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/distributed.hpp"

namespace oribi::cli {
namespace {

class DiscardingBuffer : public std::streambuf {
  int_type overflow(int_type character) override { return traits_type::not_eof(character); }
};

void tell_of_separate_runs() {
  const std::string ranks = detail::environment("OMPI_COMM_WORLD_SIZE").value_or("1");
  if (ranks == "1" || detail::environment("OMPI_COMM_WORLD_RANK") != "0") return;
  detail::notice("without --distributed, each of mpirun's " + ranks + " processes trains a model of its own");
}

}  // namespace

Flag distributed_flag(bool& target) {
  return switch_flag("--distributed", "under mpirun, share each batch among the ranks", target);
}

bool join_ranks(bool distributed) {
  if (!distributed) {
    tell_of_separate_runs();
    return true;
  }
  if (distributed_rank() == 0) return true;
  detail::set_follower(true);
  std::cout.rdbuf(new DiscardingBuffer);  // Kept, since the stream is flushed after `main`.
  return false;
}

std::vector<std::string> under_mpirun(const std::vector<std::string>& command) {
  std::vector<std::string> words{"mpirun", "-n", detail::text(distributed_size())};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace oribi::cli
