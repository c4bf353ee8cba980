// For WinHTTP, which takes only a proxy's host and port. libcurl reads such addresses itself.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

namespace oribi::detail {

struct Proxy {
  std::string host_and_port, user, password;
};

inline std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

/// From "[http://][user[:password]@]host[:port][/]".
inline Proxy parse_proxy(std::string_view address) {
  if (const std::size_t end = address.find("://"); end != std::string_view::npos) address.remove_prefix(end + 3);
  std::string_view login;
  if (const std::size_t at = address.rfind('@'); at != std::string_view::npos) {
    login = address.substr(0, at);
    address.remove_prefix(at + 1);
  }
  const std::string_view user = login.substr(0, login.find(':'));
  return {std::string(address.substr(0, address.find('/'))), percent_decoded(user),
          percent_decoded(login.substr(std::min(user.size() + 1, login.size())))};
}

}  // namespace oribi::detail
