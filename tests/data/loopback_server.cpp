#include "loopback_server.hpp"

#include "oribi/detail/text.hpp"
#include "support/sockets.hpp"

namespace oribi::testing {

LoopbackServer::LoopbackServer(std::function<Reply(const std::string&, std::size_t)> answer)
    : answer_(std::move(answer)),
      socket_(open_socket()),
      port_(bind_to_loopback(socket_)),
      url_(detail::text("http://127.0.0.1:", port_, "/")) {
  if (listen(socket_, 8) != 0) detail::fail("cannot listen on 127.0.0.1");
  thread_ = std::thread([this] {
    for (bool is_last = false; !is_last;) {
      const int connection = accept(socket_, nullptr, nullptr);
      is_last = is_stopping_;
      if (!is_last) serve(connection);
      close_socket(connection);
    }
  });
}

LoopbackServer::~LoopbackServer() {
  is_stopping_ = true;
  // A connection is what ends `accept` on every system.
  const int waker = open_socket();
  const sockaddr_in address = loopback_address(port_);
  [[maybe_unused]] const int refused = connect(waker, reinterpret_cast<const sockaddr*>(&address), sizeof(address));
  close_socket(waker);
  thread_.join();
  close_socket(socket_);
}

std::vector<std::string> LoopbackServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::string LoopbackServer::header(const std::string& name) const {
  const std::size_t line = request_.find("\r\n" + name + ": ");
  if (line == std::string::npos) return "";
  const std::size_t start = line + name.size() + 4;
  return request_.substr(start, request_.find('\r', start) - start);
}

std::string LoopbackServer::closed_url() { return LoopbackServer(nullptr).url(); }

void LoopbackServer::serve(int connection) {
  request_.clear();
  char letter = 0;
  while (!request_.ends_with("\r\n\r\n")) {
    if (recv(connection, &letter, 1, 0) != 1) return;
    request_ += letter;
  }
  const std::size_t start = request_.find(' ') + 1;
  const std::string path = request_.substr(start, request_.find(' ', start) - start);
  const Reply reply = answer_(path, requests().size());
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(path);
  }
  const std::string bytes =
      detail::text("HTTP/1.1 ", reply.status,
                   " Status\r\nConnection: close\r\nContent-Length: ", reply.body.size() + reply.bytes_short, "\r\n",
                   reply.headers, "\r\n", reply.body);
  if (!reply.is_silent) send(connection, bytes.data(), bytes.size(), without_signal);
  if (reply.stalls) recv(connection, &letter, 1, 0);
}

}  // namespace oribi::testing
