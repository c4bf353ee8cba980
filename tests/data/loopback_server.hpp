#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace oribi::testing {

struct Reply {
  int status = 200;
  std::string body{};
  std::string headers{};        ///< Each ends with "\r\n".
  std::size_t bytes_short = 0;  ///< Promised in Content-Length, but never sent.
  bool stalls = false;          ///< Keeps the connection open until the client gives up.
  bool is_silent = false;       ///< Sends nothing at all.
};

/// An HTTP server on 127.0.0.1, on a free port.
class LoopbackServer {
 public:
  /// `answer` gets the path, and how many requests came before.
  explicit LoopbackServer(std::function<Reply(const std::string& path, std::size_t earlier)> answer);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  /// Ends with "/".
  const std::string& url() const { return url_; }
  std::vector<std::string> requests() const;
  /// Of the request that `answer` is called for, or "".
  std::string header(const std::string& name) const;

  /// Of a server that has just stopped.
  static std::string closed_url();

 private:
  void serve(int connection);

  std::function<Reply(const std::string&, std::size_t)> answer_;
  int socket_;
  int port_;
  std::atomic<bool> is_stopping_{false};
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::string request_;
  std::thread thread_;
};

}  // namespace oribi::testing
