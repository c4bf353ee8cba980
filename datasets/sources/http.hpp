#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace oribi::detail {

struct HttpResult {
  std::string body{};
  std::string error{};          ///< Empty on success.
  bool worth_retrying = false;  ///< The server was reached, and the fault may pass.
};

/// The total is 0 if the server does not give it.
using HttpProgress = std::function<void(std::int64_t received, std::int64_t total)>;

/// One attempt through libcurl, which is loaded on the first call. Gives up after `stall_seconds` without data.
HttpResult http_get(const std::string& url, int stall_seconds, const HttpProgress& progress);

}  // namespace oribi::detail
