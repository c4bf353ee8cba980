#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace oribi::detail {

inline constexpr int connect_seconds = 5;
inline constexpr std::size_t largest_download = std::size_t{1} << 30U;
inline constexpr const char* download_too_large = "it is larger than the limit of 1 GiB";

inline bool status_may_pass(std::int64_t status) { return status >= 500 || status == 408 || status == 429; }

struct HttpResult {
  std::string body{};
  std::string error{};          ///< Empty on success.
  bool worth_retrying = false;  ///< The server was reached, and the fault may pass.
};

/// The total is 0 if the server does not give it.
using HttpProgress = std::function<void(std::int64_t received, std::int64_t total)>;

/// One attempt through libcurl or WinHTTP, which is loaded on the first call. Gives up after `stall_seconds` without
/// data.
HttpResult http_get(const std::string& url, int stall_seconds, const HttpProgress& progress);

}  // namespace oribi::detail
