#include "parts/flag_advice.hpp"

#include <iostream>
#include <set>
#include <string_view>
#include <utility>

namespace oribi::cli {

std::string with_flag_names(std::string message) {
  using Words = std::pair<std::string_view, std::string_view>;
  for (const auto& [option, flag] : {Words{"set skip_lines", "give --skip-lines"},
                                     {"else the delimiter", "else --delimiter"},
                                     {"set header to false", "give --no-header"},
                                     {"set decimal to", "give --decimal"},
                                     {"set missing_value", "give --missing-value"},
                                     {"set encoding to", "give --encoding with"}}) {
    if (const std::size_t at = message.rfind(option); at != std::string::npos) message.replace(at, option.size(), flag);
  }
  return message;
}

void put_flags_in_notices() {
  set_notice_handler([told = std::set<std::string>()](const std::string& line) mutable {
    if (told.insert(line).second) std::cerr << "oribi: " + with_flag_names(line) + '\n';
  });
}

}  // namespace oribi::cli
