// For the tests of run_process: prints its arguments and one variable, then ends as its first argument says.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "command_line/start.hpp"
#include "oribi/detail/system.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words = oribi::cli::start_program(argc, argv);
  for (std::size_t i = 2; i < words.size(); ++i) std::cout << '[' << words[i] << "]\n";
  if (words.at(1) == "flood") std::cout << std::string(3000000, 'x');
  std::cout.flush();
  std::cerr << oribi::detail::environment("ORIBI_TEST_WORD").value_or("unset");
  if (words[1] == "hang") std::this_thread::sleep_for(std::chrono::minutes(10));
#ifdef _WIN32
  if (words[1] == "crash") std::_Exit(static_cast<int>(0xC0000005));
#else
  if (words[1] == "crash") std::raise(SIGKILL);
#endif
  return std::cin.get() == std::char_traits<char>::eof() ? 3 : 4;
}
