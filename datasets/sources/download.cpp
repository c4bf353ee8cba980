#include "sources/download.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include "oribi/datasets.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/http.hpp"
#include "sources/sha256.hpp"

namespace oribi::detail {
namespace {

/// Silent until data arrives. Then a line that is redrawn on a terminal, or a new line now and then in a log.
class DownloadMeter {
 public:
  explicit DownloadMeter(std::string url) : url_(std::move(url)) {}
  DownloadMeter(const DownloadMeter&) = delete;
  DownloadMeter& operator=(const DownloadMeter&) = delete;
  ~DownloadMeter() {
    if (started_ && terminal_) std::fputs("\n", stderr);
  }

  void update(std::int64_t received, std::int64_t total) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (!started_) {
      std::fputs(text("Downloading ", url_, "\n").c_str(), stderr);
      started_ = true;
      shown_ = now;
    }
    if (received != total && now - shown_ < (terminal_ ? 100ms : 10000ms)) return;
    shown_ = now;
    std::string line = "  " + bytes_text(received);
    if (total > 0) line += text(" of ", bytes_text(total), " (", received * 100 / total, "%)");
    std::fputs((terminal_ ? "\r" + line + "    " : line + "\n").c_str(), stderr);
  }

 private:
  std::string url_;
  bool terminal_ = standard_error_is_terminal();
  bool started_ = false;
  std::chrono::steady_clock::time_point shown_;
};

HttpResult download_once(const RemoteFile& file, const std::string& url, const DownloadOptions& options) {
  check_interruption();
  DownloadMeter meter(url);
  HttpResult result = http_get(url, options.stall_seconds, [&](std::int64_t received, std::int64_t total) {
    check_interruption();
    if (options.verbose) meter.update(received, total);
  });
  if (!result.error.empty()) return result;
  const std::string digest = sha256(result.body);
  if (digest == file.sha256) return result;
  return {.error = text("wrong checksum: its ", result.body.size(), " bytes have the SHA-256 ", digest, ", not ",
                        file.sha256),
          .worth_retrying = true};
}

}  // namespace

std::string download(const RemoteFile& file, const std::vector<std::string>& mirrors, const DownloadOptions& options) {
  std::vector<HttpResult> results(mirrors.size(), {.worth_retrying = true});
  for (int round = 0; round < options.attempts && std::ranges::any_of(results, &HttpResult::worth_retrying); ++round) {
    if (round > 0) std::this_thread::sleep_for(options.pause * (1 << (round - 1)));
    for (std::size_t i = 0; i < mirrors.size(); ++i) {
      if (!results[i].worth_retrying) continue;
      results[i] = download_once(file, mirrors[i] + file.name, options);
      if (results[i].error.empty()) return std::move(results[i].body);
    }
  }
  std::string faults;
  for (std::size_t i = 0; i < mirrors.size(); ++i)
    faults += text("\n  ", mirrors[i], file.name, ": ", results[i].error);
  throw datasets::UnavailableError(text("cannot download ", file.name, ":", faults));
}

}  // namespace oribi::detail
