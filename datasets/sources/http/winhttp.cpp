// Windows has no libcurl. Its own client knows the user's certificates and proxy.
#include "oribi/detail/win32.hpp"
// This one must follow windows.h.
#include <winhttp.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/http.hpp"
#include "sources/http/proxy.hpp"

namespace oribi::detail {
namespace {

struct WinHttp {
  decltype(&WinHttpCrackUrl) crack_url = nullptr;
  decltype(&WinHttpOpen) open = nullptr;
  decltype(&WinHttpSetTimeouts) set_timeouts = nullptr;
  decltype(&WinHttpSetOption) set_option = nullptr;
  decltype(&WinHttpConnect) connect = nullptr;
  decltype(&WinHttpOpenRequest) open_request = nullptr;
  decltype(&WinHttpSetCredentials) set_credentials = nullptr;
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
      library.bind("WinHttpSetOption", set_option);
      library.bind("WinHttpConnect", connect);
      library.bind("WinHttpOpenRequest", open_request);
      library.bind("WinHttpSetCredentials", set_credentials);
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
HINTERNET open_session(const WinHttp& api, const Proxy& proxy) {
  std::string exceptions = environment("no_proxy").value_or("");
  if (exceptions == "*") return api.open(L"oribi", WINHTTP_ACCESS_TYPE_NO_PROXY, nullptr, nullptr, 0);
  if (proxy.host_and_port.empty()) return api.open(L"oribi", WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, nullptr, nullptr, 0);
  std::ranges::replace(exceptions, ',', ';');
  return api.open(L"oribi", WINHTTP_ACCESS_TYPE_NAMED_PROXY, win32::wide(proxy.host_and_port).c_str(),
                  exceptions.empty() ? nullptr : win32::wide(exceptions).c_str(), 0);
}

HttpResult last_fault(bool was_answered) {
  constexpr std::array<DWORD, 5> passing{ERROR_WINHTTP_TIMEOUT, WSAETIMEDOUT, ERROR_WINHTTP_NAME_NOT_RESOLVED,
                                         ERROR_WINHTTP_CONNECTION_ERROR, ERROR_WINHTTP_INVALID_SERVER_RESPONSE};
  const DWORD code = GetLastError();
  return {.error = win32::reason(code, GetModuleHandleW(L"winhttp.dll")),
          .worth_retrying = was_answered || std::ranges::find(passing, code) != passing.end()};
}

/// Asks for the file from byte `start` on, and waits for the reply's headers. The proxy gets its login only if it asks.
bool send_request(const WinHttp& api, HINTERNET request, const Proxy& proxy, std::size_t start) {
  const std::wstring range = start == 0 ? L"" : win32::wide(text("Range: bytes=", start, '-'));
  const auto send = [&](const std::wstring& headers) {
    return api.send(request, headers.empty() ? nullptr : headers.c_str(), static_cast<DWORD>(headers.size()), nullptr,
                    0, 0, 0) != 0 &&
           api.receive(request, nullptr) != 0;
  };
  if (!send(range)) return false;
  if (proxy.user.empty() || api.number_in(request, WINHTTP_QUERY_STATUS_CODE) != HTTP_STATUS_PROXY_AUTH_REQ)
    return true;
  // The request keeps its headers.
  return api.set_credentials(request, WINHTTP_AUTH_TARGET_PROXY, WINHTTP_AUTH_SCHEME_BASIC,
                             win32::wide(proxy.user).c_str(), win32::wide(proxy.password).c_str(), nullptr) != 0 &&
         send(L"");
}

HttpResult read_reply(const WinHttp& api, HINTERNET request, std::string& bytes, const HttpProgress& progress) {
  const std::int64_t status = api.number_in(request, WINHTTP_QUERY_STATUS_CODE);
  if (status >= 300) return {text("the server answered with status ", status), status_may_pass(status), status};
  if (status != status_partial_content) bytes.clear();
  const std::int64_t length = api.number_in(request, WINHTTP_QUERY_CONTENT_LENGTH);
  const std::int64_t total = length > 0 ? std::ssize(bytes) + length : 0;
  std::string block(16384, '\0');
  while (true) {
    DWORD count = 0;
    if (api.read(request, block.data(), static_cast<DWORD>(block.size()), &count) == 0) return last_fault(true);
    if (count == 0) break;
    if (bytes.size() + count > largest_download) return {.error = download_too_large};
    bytes.append(block, 0, count);
    progress(std::ssize(bytes), total);
  }
  if (std::ssize(bytes) >= total) return {.status = status};
  return {text("the transfer ended after ", bytes.size(), " of ", total, " bytes"), true, status};
}

}  // namespace

HttpResult http_get(const std::string& url, std::string& bytes, int timeout_seconds, const HttpProgress& progress) {
  static const WinHttp& api = *new WinHttp;  // Other threads may outlive `main`.
  if (!api.error.empty()) return {.error = api.error};
  const std::wstring address = win32::wide(url);
  URL_COMPONENTS parts{};
  parts.dwStructSize = sizeof(parts);
  parts.dwHostNameLength = parts.dwUrlPathLength = static_cast<DWORD>(-1);  // Asks for pointers into `address`.
  if (api.crack_url(address.c_str(), 0, 0, &parts) == 0) return {.error = "it is not an http or https address"};
  const bool is_secure = parts.nScheme == INTERNET_SCHEME_HTTPS;

  const Proxy proxy = parse_proxy(environment(is_secure ? "https_proxy" : "http_proxy").value_or(""));
  const Internet session(open_session(api, proxy), api.close);
  if (!session) return last_fault(false);
  int timeout = timeout_seconds * 1000;
  api.set_timeouts(session.get(), timeout, timeout, timeout, timeout);
  api.set_option(session.get(), WINHTTP_OPTION_RECEIVE_RESPONSE_TIMEOUT, &timeout, sizeof(timeout));
  const std::wstring host(parts.lpszHostName, parts.dwHostNameLength);
  const Internet server(api.connect(session.get(), host.c_str(), parts.nPort, 0), api.close);
  if (!server) return last_fault(false);
  const Internet request(api.open_request(server.get(), L"GET", parts.lpszUrlPath, nullptr, nullptr, nullptr,
                                          is_secure ? WINHTTP_FLAG_SECURE : 0),
                         api.close);
  if (!request || !send_request(api, request.get(), proxy, bytes.size())) return last_fault(false);
  return read_reply(api, request.get(), bytes, progress);
}

}  // namespace oribi::detail
