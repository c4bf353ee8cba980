#include "loopback_server.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "oribi/detail/text.hpp"

namespace oribi::testing {

LoopbackServer::LoopbackServer(std::function<Reply(const std::string&, std::size_t)> answer)
    : answer_(std::move(answer)), socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t length = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (socket_ < 0 || bind(socket_, generic, length) != 0 || listen(socket_, 8) != 0 ||
      getsockname(socket_, generic, &length) != 0) {
    detail::fail("cannot listen on 127.0.0.1");
  }
  url_ = detail::text("http://127.0.0.1:", ntohs(address.sin_port), "/");
  thread_ = std::thread([this] {
    for (int connection = accept(socket_, nullptr, nullptr); connection >= 0;
         connection = accept(socket_, nullptr, nullptr)) {
      serve(connection);
      close(connection);
    }
  });
}

LoopbackServer::~LoopbackServer() {
  shutdown(socket_, SHUT_RDWR);
  thread_.join();
  close(socket_);
}

std::vector<std::string> LoopbackServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::string LoopbackServer::closed_url() { return LoopbackServer(nullptr).url(); }

void LoopbackServer::serve(int connection) {
  std::string request;
  char letter = 0;
  while (!request.ends_with("\r\n\r\n")) {
    if (recv(connection, &letter, 1, 0) != 1) return;
    request += letter;
  }
  const std::size_t start = request.find(' ') + 1;
  const std::string path = request.substr(start, request.find(' ', start) - start);
  const Reply reply = answer_(path, requests().size());
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(path);
  }
  const std::string bytes =
      detail::text("HTTP/1.1 ", reply.status,
                   " Status\r\nConnection: close\r\nContent-Length: ", reply.body.size() + reply.bytes_short, "\r\n",
                   reply.headers, "\r\n", reply.body);
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (reply.stalls) recv(connection, &letter, 1, 0);
}

}  // namespace oribi::testing
