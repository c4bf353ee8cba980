// Berkeley sockets, on Windows too.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include "oribi/detail/text.hpp"

namespace oribi::testing {

#ifdef _WIN32
inline constexpr int without_signal = 0;

inline int open_socket() {
  WSADATA details{};
  WSAStartup(MAKEWORD(2, 2), &details);
  return static_cast<int>(socket(AF_INET, SOCK_STREAM, 0));
}
inline void close_socket(int socket) { closesocket(socket); }
#else
inline constexpr int without_signal = MSG_NOSIGNAL;

inline int open_socket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }
inline void close_socket(int socket) { close(socket); }
#endif

inline sockaddr_in loopback_address(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(port);
  return address;
}

/// Gives the free port that it took.
inline int bind_to_loopback(int socket) {
  sockaddr_in address = loopback_address(0);
  socklen_t length = sizeof(address);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket, generic, length) != 0 || getsockname(socket, generic, &length) != 0) {
    detail::fail("cannot bind to 127.0.0.1");
  }
  return ntohs(address.sin_port);
}

}  // namespace oribi::testing
