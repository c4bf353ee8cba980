#include "sources/http.hpp"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

using CurlLong = long;  // The type that libcurl's variadic functions read.

constexpr CurlLong most_redirects = 10;

struct Curl {
  decltype(&curl_easy_init) init = nullptr;
  decltype(&curl_easy_setopt) set = nullptr;
  decltype(&curl_easy_perform) perform = nullptr;
  decltype(&curl_easy_getinfo) info = nullptr;
  decltype(&curl_easy_cleanup) cleanup = nullptr;
  decltype(&curl_easy_strerror) describe = nullptr;
  std::string error;

  Curl() {
    try {
      const backend::SharedLibrary library({"libcurl.so.4", "libcurl-gnutls.so.4"});
      decltype(&curl_global_init) start = nullptr;
      library.bind("curl_global_init", start);
      library.bind("curl_easy_init", init);
      library.bind("curl_easy_setopt", set);
      library.bind("curl_easy_perform", perform);
      library.bind("curl_easy_getinfo", info);
      library.bind("curl_easy_cleanup", cleanup);
      library.bind("curl_easy_strerror", describe);
      if (const CURLcode code = start(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
        error = text("libcurl does not start: ", describe(code));
      }
    } catch (const std::runtime_error& failure) {
      error = text("downloading needs libcurl, which does not load: ", failure.what());
    }
  }
};

struct Transfer {
  const Curl* curl;
  CURL* handle;
  const HttpProgress* progress;
  std::string body{};
  std::exception_ptr error{};
};

/// Returns 0 to stop the transfer: exceptions must not pass through libcurl.
std::size_t receive_bytes(char* bytes, std::size_t /*always one*/, std::size_t count, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.body.size() + count > largest_download) return 0;
  try {
    transfer.body.append(bytes, count);
    curl_off_t total = 0;
    transfer.curl->info(transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    if (*transfer.progress) (*transfer.progress)(std::ssize(transfer.body), total > 0 ? total : 0);
    return count;
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
}

void set_transfer_options(Transfer& transfer, const std::string& url, int stall_seconds) {
  const auto set = [&](CURLoption option, auto value) { transfer.curl->set(transfer.handle, option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, "oribi");
  set(CURLOPT_NOSIGNAL, CurlLong{1});
  set(CURLOPT_FAILONERROR, CurlLong{1});
  set(CURLOPT_FOLLOWLOCATION, CurlLong{1});
  set(CURLOPT_MAXREDIRS, most_redirects);
  set(CURLOPT_CONNECTTIMEOUT, CurlLong{connect_seconds});
  set(CURLOPT_LOW_SPEED_LIMIT, CurlLong{1});
  set(CURLOPT_LOW_SPEED_TIME, CurlLong{stall_seconds});
  set(CURLOPT_WRITEFUNCTION, &receive_bytes);
  set(CURLOPT_WRITEDATA, &transfer);
#if LIBCURL_VERSION_NUM >= 0x075700
  // Else a time-out still waits for a name server that does not answer.
  set(CURLOPT_QUICK_EXIT, CurlLong{1});
#endif
}

bool fault_may_pass(const Transfer& transfer, CURLcode code) {
  CurlLong status = 0;
  transfer.curl->info(transfer.handle, CURLINFO_RESPONSE_CODE, &status);
  if (code == CURLE_HTTP_RETURNED_ERROR) return status_may_pass(status);
  // Without an answer, a time-out is how a missing network looks.
  if (code == CURLE_OPERATION_TIMEDOUT) return status != 0;
  return code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
         code == CURLE_GOT_NOTHING || code == CURLE_HTTP2_STREAM;
}

}  // namespace

HttpResult http_get(const std::string& url, int stall_seconds, const HttpProgress& progress) {
  static const Curl curl;
  if (!curl.error.empty()) return {.error = curl.error};
  std::array<char, CURL_ERROR_SIZE> reason{};
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl.init(), curl.cleanup);
  if (!handle) return {.error = "libcurl cannot start a transfer"};
  Transfer transfer{.curl = &curl, .handle = handle.get(), .progress = &progress};
  set_transfer_options(transfer, url, stall_seconds);
  curl.set(handle.get(), CURLOPT_ERRORBUFFER, reason.data());

  const CURLcode code = curl.perform(handle.get());
  if (transfer.error) std::rethrow_exception(transfer.error);
  if (code == CURLE_OK) return {.body = std::move(transfer.body)};
  if (code == CURLE_WRITE_ERROR) return {.error = download_too_large};
  return {.error = reason[0] != '\0' ? reason.data() : curl.describe(code),
          .worth_retrying = fault_may_pass(transfer, code)};
}

}  // namespace oribi::detail
