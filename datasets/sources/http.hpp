#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace oribi::detail {

inline constexpr std::size_t largest_download = std::size_t{1} << 30U;
inline constexpr const char* download_too_large = "it is larger than the limit of 1 GiB";

inline constexpr std::int64_t status_partial_content = 206;
inline bool status_may_pass(std::int64_t status) { return status >= 500 || status == 408 || status == 429; }

struct HttpResult {
  std::string error{};          ///< Empty on success.
  bool worth_retrying = false;  ///< The fault may pass.
  std::int64_t status = 0;      ///< 0 without an answer.
};

/// Of the whole file. The total is 0 if the server does not give it.
using HttpProgress = std::function<void(std::int64_t received, std::int64_t total)>;

/// One attempt through libcurl or WinHTTP, which is loaded on the first call. It asks for what follows `bytes` and adds
/// what it gets, even if it then fails; a server that sends the whole file replaces them. It gives up after
/// `timeout_seconds` without a connection or without data.
HttpResult http_get(const std::string& url, std::string& bytes, int timeout_seconds, const HttpProgress& progress);

}  // namespace oribi::detail
