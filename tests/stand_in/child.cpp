// For the tests of run_process: prints its arguments and one variable, then ends as its first argument says.
// With "app WAY", it is a shipped program that predicts into its own buffer.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "command_line/start.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/oribi.h"
#include "oribi/oribi.hpp"

namespace {

int run_app(const std::string& way) {
  try {
    if (way == "c" && oribi_ignore_user_settings() != ORIBI_OK) return 1;
    if (way == "c++") oribi::ignore_user_settings();
    oribi::configure({.device = "cpu"});
    if (way == "late") oribi::ignore_user_settings();
    const oribi::Sequential model{oribi::Input({3}), oribi::Dense(1, {.kernel_initializer = "ones"})};
    float sum = 0;
    model.predict_into(oribi::Tensor({1, 3}, {1, 2, 3}), oribi::Tensor::wrap(&sum, {1, 1}));
    std::cout << sum << ", threads " << oribi::settings().threads;
  } catch (const oribi::Error& error) {
    std::cout << "error: " << error.what();
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words = oribi::cli::start_program(argc, argv);
  if (words.at(1) == "app") return run_app(words.at(2));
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
