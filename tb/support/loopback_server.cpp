#include "support/loopback_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

namespace twistor::test {
namespace {

sockaddr_in loopback(std::uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

std::uint16_t bind_to_free_port(int descriptor) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  if (bind(descriptor, name, size) != 0 || getsockname(descriptor, name, &size) != 0) {
    throw std::runtime_error("cannot open a UDP port on 127.0.0.1");
  }
  return ntohs(address.sin_port);
}

}  // namespace

LoopbackServer::LoopbackServer(const std::function<void(const std::stop_token&)>& serve)
    : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      port_(bind_to_free_port(descriptor_)),
      thread_(serve) {}

LoopbackServer::~LoopbackServer() {
  thread_.request_stop();
  thread_.join();
  close(descriptor_);
}

bool LoopbackServer::wait(const std::stop_token& stop) const {
  for (pollfd watched{descriptor_, POLLIN, 0}; !stop.stop_requested();) {
    if (poll(&watched, 1, 5) > 0) return true;
  }
  return false;
}

std::optional<LoopbackServer::Arrival> LoopbackServer::receive() const {
  std::vector<std::uint8_t> payload(2048);
  sockaddr_in sender{};
  socklen_t size = sizeof sender;
  const ssize_t bytes =
      recvfrom(descriptor_, payload.data(), payload.size(), 0, reinterpret_cast<sockaddr*>(&sender), &size);
  if (bytes < 0) return std::nullopt;
  payload.resize(static_cast<std::size_t>(bytes));
  return Arrival{std::move(payload), ntohs(sender.sin_port)};
}

void LoopbackServer::send(std::span<const std::byte> payload, std::uint16_t port) const {
  const sockaddr_in receiver = loopback(port);
  sendto(descriptor_, payload.data(), payload.size(), 0, reinterpret_cast<const sockaddr*>(&receiver), sizeof receiver);
}

}  // namespace twistor::test
