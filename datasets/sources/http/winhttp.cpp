// Windows has no libcurl. Its own client knows the user's certificates and proxy.
#include "oribi/detail/win32.hpp"
// This one must follow windows.h.
#include <winhttp.h>

#include <algorithm>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/http.hpp"

namespace oribi::detail {
namespace {

struct WinHttp {
  decltype(&WinHttpCrackUrl) crack_url = nullptr;
  decltype(&WinHttpOpen) open = nullptr;
  decltype(&WinHttpSetTimeouts) set_timeouts = nullptr;
  decltype(&WinHttpConnect) connect = nullptr;
  decltype(&WinHttpOpenRequest) open_request = nullptr;
  decltype(&WinHttpSendRequest) send = nullptr;
  decltype(&WinHttpReceiveResponse) receive = nullptr;
  decltype(&WinHttpQueryHeaders) header = nullptr;
  decltype(&WinHttpReadData) read = nullptr;
  decltype(&WinHttpCloseHandle) close = nullptr;
  std::string error;

  WinHttp() {
    try {
      const backend::SharedLibrary library({"winhttp.dll"});
      library.bind("WinHttpCrackUrl", crack_url);
      library.bind("WinHttpOpen", open);
      library.bind("WinHttpSetTimeouts", set_timeouts);
      library.bind("WinHttpConnect", connect);
      library.bind("WinHttpOpenRequest", open_request);
      library.bind("WinHttpSendRequest", send);
      library.bind("WinHttpReceiveResponse", receive);
      library.bind("WinHttpQueryHeaders", header);
      library.bind("WinHttpReadData", read);
      library.bind("WinHttpCloseHandle", close);
    } catch (const std::runtime_error& failure) {
      error = text("downloading needs WinHTTP, which does not load: ", failure.what());
    }
  }

  /// 0 if the reply has no such header.
  DWORD number_in(HINTERNET request, DWORD which) const {
    DWORD number = 0;
    DWORD bytes = sizeof(number);
    return header(request, which | WINHTTP_QUERY_FLAG_NUMBER, nullptr, &number, &bytes, nullptr) != 0 ? number : 0;
  }
};

using Internet = std::unique_ptr<void, decltype(&WinHttpCloseHandle)>;

/// The variables that libcurl obeys come before the system's settings.
HINTERNET open_session(const WinHttp& api, bool is_secure) {
  std::string exceptions = environment("no_proxy").value_or("");
  if (exceptions == "*") return api.open(L"oribi", WINHTTP_ACCESS_TYPE_NO_PROXY, nullptr, nullptr, 0);
  std::string proxy = environment(is_secure ? "https_proxy" : "http_proxy").value_or("");
  if (proxy.empty()) return api.open(L"oribi", WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, nullptr, nullptr, 0);
  if (proxy.starts_with("http://")) proxy.erase(0, 7);
  if (proxy.ends_with('/')) proxy.pop_back();
  std::ranges::replace(exceptions, ',', ';');
  return api.open(L"oribi", WINHTTP_ACCESS_TYPE_NAMED_PROXY, win32::wide(proxy).c_str(),
                  exceptions.empty() ? nullptr : win32::wide(exceptions).c_str(), 0);
}

/// Without an answer, a time-out is how a missing network looks.
HttpResult last_fault(bool was_answered) {
  const DWORD code = GetLastError();
  return {.error = win32::reason(code, GetModuleHandleW(L"winhttp.dll")),
          .worth_retrying =
              was_answered || code == ERROR_WINHTTP_CONNECTION_ERROR || code == ERROR_WINHTTP_INVALID_SERVER_RESPONSE};
}

HttpResult read_reply(const WinHttp& api, HINTERNET request, const HttpProgress& progress) {
  if (const DWORD status = api.number_in(request, WINHTTP_QUERY_STATUS_CODE); status >= 300) {
    return {.error = text("the server answered with status ", status), .worth_retrying = status_may_pass(status)};
  }
  const std::int64_t total = api.number_in(request, WINHTTP_QUERY_CONTENT_LENGTH);
  std::string body;
  std::string block(16384, '\0');
  while (true) {
    DWORD count = 0;
    if (api.read(request, block.data(), static_cast<DWORD>(block.size()), &count) == 0) return last_fault(true);
    if (count == 0) break;
    if (body.size() + count > largest_download) return {.error = download_too_large};
    body.append(block, 0, count);
    if (progress) progress(std::ssize(body), total);
  }
  if (std::ssize(body) >= total) return {.body = std::move(body)};
  return {.error = text("the transfer ended after ", body.size(), " of ", total, " bytes"), .worth_retrying = true};
}

}  // namespace

HttpResult http_get(const std::string& url, int stall_seconds, const HttpProgress& progress) {
  static const WinHttp api;
  if (!api.error.empty()) return {.error = api.error};
  const std::wstring address = win32::wide(url);
  URL_COMPONENTS parts{};
  parts.dwStructSize = sizeof(parts);
  parts.dwHostNameLength = parts.dwUrlPathLength = static_cast<DWORD>(-1);  // Asks for pointers into `address`.
  if (api.crack_url(address.c_str(), 0, 0, &parts) == 0) return {.error = "it is not an http or https address"};
  const bool is_secure = parts.nScheme == INTERNET_SCHEME_HTTPS;

  const Internet session(open_session(api, is_secure), api.close);
  if (!session) return last_fault(false);
  api.set_timeouts(session.get(), connect_seconds * 1000, connect_seconds * 1000, stall_seconds * 1000,
                   stall_seconds * 1000);
  const std::wstring host(parts.lpszHostName, parts.dwHostNameLength);
  const Internet server(api.connect(session.get(), host.c_str(), parts.nPort, 0), api.close);
  if (!server) return last_fault(false);
  const Internet request(api.open_request(server.get(), L"GET", parts.lpszUrlPath, nullptr, nullptr, nullptr,
                                          is_secure ? WINHTTP_FLAG_SECURE : 0),
                         api.close);
  if (!request || api.send(request.get(), nullptr, 0, nullptr, 0, 0, 0) == 0 ||
      api.receive(request.get(), nullptr) == 0) {
    return last_fault(false);
  }
  return read_reply(api, request.get(), progress);
}

}  // namespace oribi::detail
