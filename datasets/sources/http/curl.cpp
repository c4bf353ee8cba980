#include "sources/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/interruption.hpp"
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
  std::string* bytes;
  std::int64_t start = -1;  ///< Where in the file the reply begins, once its first byte has come.
  std::exception_ptr error{};

  CurlLong status() const {
    CurlLong number = 0;
    curl->info(handle, CURLINFO_RESPONSE_CODE, &number);
    return number;
  }
};

/// Returns 0 to stop the transfer: exceptions must not pass through libcurl.
std::size_t receive_bytes(char* bytes, std::size_t /*always one*/, std::size_t count, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.start < 0) {
    if (transfer.status() != status_partial_content) transfer.bytes->clear();
    transfer.start = std::ssize(*transfer.bytes);
  }
  if (transfer.bytes->size() + count > largest_download) return 0;
  try {
    transfer.bytes->append(bytes, count);
    curl_off_t length = 0;
    transfer.curl->info(transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    (*transfer.progress)(std::ssize(*transfer.bytes), length > 0 ? transfer.start + length : 0);
    return count;
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
}

/// Called every second, also while nothing comes. Returns 1 to stop the transfer.
int poll_interruption(void* context, curl_off_t /*total*/, curl_off_t /*received*/, curl_off_t /*to send*/,
                      curl_off_t /*sent*/) {
  try {
    check_interruption();
    return 0;
  } catch (...) {
    static_cast<Transfer*>(context)->error = std::current_exception();
    return 1;
  }
}

void set_transfer_options(Transfer& transfer, const std::string& url, int timeout_seconds) {
  const auto set = [&](CURLoption option, auto value) { transfer.curl->set(transfer.handle, option, value); };
  if (!transfer.bytes->empty()) set(CURLOPT_RANGE, text(transfer.bytes->size(), '-').c_str());
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, "oribi");
  set(CURLOPT_NOSIGNAL, CurlLong{1});
  set(CURLOPT_FAILONERROR, CurlLong{1});
  set(CURLOPT_FOLLOWLOCATION, CurlLong{1});
  set(CURLOPT_MAXREDIRS, most_redirects);
  set(CURLOPT_CONNECTTIMEOUT, CurlLong{timeout_seconds});
  set(CURLOPT_LOW_SPEED_LIMIT, CurlLong{1});
  set(CURLOPT_LOW_SPEED_TIME, CurlLong{timeout_seconds});
  set(CURLOPT_WRITEFUNCTION, &receive_bytes);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_NOPROGRESS, CurlLong{0});
  set(CURLOPT_XFERINFOFUNCTION, &poll_interruption);
  set(CURLOPT_XFERINFODATA, &transfer);
#if LIBCURL_VERSION_NUM >= 0x075700
  // Else a time-out still waits for a name server that does not answer.
  set(CURLOPT_QUICK_EXIT, CurlLong{1});
#endif
}

bool fault_may_pass(CURLcode code, std::int64_t status) {
  constexpr std::array passing{CURLE_OPERATION_TIMEDOUT, CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                               CURLE_SSL_CONNECT_ERROR,  CURLE_PARTIAL_FILE,         CURLE_RECV_ERROR,
                               CURLE_SEND_ERROR,         CURLE_GOT_NOTHING,          CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
  if (code == CURLE_HTTP_RETURNED_ERROR) return status_may_pass(status);
  return std::ranges::find(passing, code) != passing.end();
}

}  // namespace

HttpResult http_get(const std::string& url, std::string& bytes, int timeout_seconds, const HttpProgress& progress) {
  static const Curl& curl = *new Curl;  // Other threads may outlive `main`.
  if (!curl.error.empty()) return {.error = curl.error};
  std::array<char, CURL_ERROR_SIZE> reason{};
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl.init(), curl.cleanup);
  if (!handle) return {.error = "libcurl cannot start a transfer"};
  Transfer transfer{.curl = &curl, .handle = handle.get(), .progress = &progress, .bytes = &bytes};
  set_transfer_options(transfer, url, timeout_seconds);
  curl.set(handle.get(), CURLOPT_ERRORBUFFER, reason.data());

  const CURLcode code = curl.perform(handle.get());
  if (transfer.error) std::rethrow_exception(transfer.error);
  if (code == CURLE_OK) return {.status = transfer.status()};
  if (code == CURLE_WRITE_ERROR) return {.error = download_too_large};
  return {.error = reason[0] != '\0' ? reason.data() : curl.describe(code),
          .worth_retrying = fault_may_pass(code, transfer.status()),
          .status = transfer.status()};
}

}  // namespace oribi::detail
