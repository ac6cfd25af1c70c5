#include "tests/support/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace pagewarm::support {
namespace {

[[noreturn]] void throw_errno(const std::string& doing) {
  throw std::system_error(errno, std::generic_category(), "cannot " + doing);
}

Descriptor stream_socket(int family) { return Descriptor(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

template <class Value>
void set_option(const Descriptor& socket, int level, int name, const Value& value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

template <class Address>
bool connect_to(const Descriptor& socket, const Address& address) {
  return connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool readable(const Descriptor& socket, Duration limit) {
  pollfd watched{.fd = socket.get(), .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(to_ms(limit)))) > 0;
}

}  // namespace

Socket::Socket(Descriptor connected) : socket_(std::move(connected)) {
  set_option(socket_, SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = static_cast<time_t>(to_seconds(patience))});
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
}

Socket::Socket(std::uint16_t port, int receive_buffer) : Socket(stream_socket(AF_INET)) {
  if (receive_buffer > 0) set_option(socket_, SOL_SOCKET, SO_RCVBUF, receive_buffer);
  if (!connect_to(socket_, loopback(port))) throw_errno(fmt::format("connect to port {}", port));
}

Socket::Socket(const std::filesystem::path& file) : Socket(stream_socket(AF_UNIX)) {
  // Through /proc, since an address holds only 107 bytes.
  const Descriptor handle(open(file.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}", handle.get()).copy(address.sun_path, sizeof address.sun_path - 1);
  if (!connect_to(socket_, address)) throw_errno("connect to " + file.string());
}

bool Socket::send(std::string_view bytes) {
  return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string Socket::receive(Duration limit) {
  if (closed_ || !readable(socket_, limit)) return "";
  std::string bytes(64 * 1024, 0);
  const ssize_t size = recv(socket_.get(), bytes.data(), bytes.size(), 0);
  closed_ = size <= 0;
  bytes.resize(closed_ ? 0 : size);
  return bytes;
}

std::string Socket::receive_all() {
  std::string all;
  for (std::string more; !(more = receive()).empty();) all += more;
  return all;
}

std::string Socket::receive_through(std::string_view marker) {
  std::string all;
  for (std::string more; all.find(marker) == std::string::npos && !(more = receive()).empty();) all += more;
  return all;
}

void Socket::finish_sending() { shutdown(socket_.get(), SHUT_WR); }

void Socket::abort() {
  set_option(socket_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  socket_.reset();
  closed_ = true;
}

Listener::Listener() : socket_(stream_socket(AF_INET)) {
  sockaddr_in address = loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), SOMAXCONN) != 0) throw_errno("listen");
  getsockname(socket_.get(), generic, &size);
  port_ = ntohs(address.sin_port);
}

std::string Listener::url() const { return fmt::format("http://127.0.0.1:{}", port_); }

Socket Listener::accept() {
  if (!readable(socket_, patience)) throw std::runtime_error("nobody connected to " + url());
  return Socket(Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
}

}  // namespace pagewarm::support
