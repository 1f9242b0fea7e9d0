#include "board/udp_socket.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

namespace twistor::board {

UdpSocket::UdpSocket(std::string peer, std::uint16_t default_port) : peer_(std::move(peer)) {
  const std::size_t colon = peer_.find(':');
  std::uint16_t port = default_port;
  if (colon != std::string::npos) {
    const char* const end = peer_.data() + peer_.size();
    const auto [stop, error] = std::from_chars(peer_.data() + colon + 1, end, port);
    if (error != std::errc{} || stop != end || port == 0) fail("the UDP port must be a number from 1 to 65535");
  }

  addrinfo wanted{};
  wanted.ai_family = AF_INET;
  wanted.ai_socktype = SOCK_DGRAM;
  addrinfo* found = nullptr;
  const int status = getaddrinfo(peer_.substr(0, colon).c_str(), std::to_string(port).c_str(), &wanted, &found);
  if (status != 0) fail(fmt::format("it is neither a serial port nor a known host ({})", gai_strerror(status)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);

  descriptor_ = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0 || connect(descriptor_, address->ai_addr, address->ai_addrlen) != 0) {
    const std::string cause = std::strerror(errno);
    if (descriptor_ >= 0) close(descriptor_);
    fail(cause);
  }
}

UdpSocket::~UdpSocket() { close(descriptor_); }

void UdpSocket::fail(const std::string& cause) const {
  throw std::runtime_error(fmt::format("cannot use the board at {}: {}", peer_, cause));
}

void UdpSocket::give_up(const std::string& cause) {
  given_up_for_ = cause;
  fail(cause);
}

void UdpSocket::send(std::span<const std::uint32_t> words) {
  if (!given_up_for_.empty()) fail(given_up_for_);
  // A datagram that was not sent is one more that was lost.
  if (::send(descriptor_, words.data(), words.size_bytes(), 0) < 0 && errno != EINTR && errno != ENOBUFS) {
    give_up(std::strerror(errno));
  }
}

std::optional<std::vector<std::uint32_t>> UdpSocket::receive(std::chrono::steady_clock::time_point deadline) {
  constexpr std::size_t kLargestWords = 1500 / 4;
  std::vector<std::uint32_t> words(kLargestWords);
  while (true) {
    const ssize_t bytes = recv(descriptor_, words.data(), 4 * words.size(), MSG_DONTWAIT);
    if (bytes >= 0) {
      words.resize(static_cast<std::size_t>(bytes) / 4);
      return words;
    }
    if (errno != EAGAIN && errno != EINTR) give_up(std::strerror(errno));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return std::nullopt;
    pollfd watched{descriptor_, POLLIN, 0};
    poll(&watched, 1, static_cast<int>(left.count()));
  }
}

}  // namespace twistor::board
