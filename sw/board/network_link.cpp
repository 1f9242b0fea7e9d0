#include "board/network_link.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <random>
#include <utility>

namespace twistor::board {
namespace {

constexpr std::chrono::milliseconds kFirstPatience{200};  // doubles with each try
constexpr int kTriesOfADatagram = 5;
constexpr std::size_t kTrailerWords = 6;

// Requests in flight. The board holds three large ones, but writes to memory faster than the wire brings them.
std::size_t window_for(NetworkLink::Operation operation) {
  return operation == NetworkLink::Operation::kWriteRegisters ? 3 : 16;
}

}  // namespace

NetworkLink::Words NetworkLink::Request::packet(std::uint32_t number) const {
  Words words(4 + data.size());
  std::ranges::copy(data, std::ranges::copy(Words{number, command(), address, strobes}, words.begin()).out);
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(words.data()), 4 * words.size());
  words.push_back(static_cast<std::uint32_t>(crc));
  return words;
}

NetworkLink::NetworkLink(const std::string& peer) : socket_(peer, kPort) {
  // Numbers start at random, so that no packet of an earlier host can pass for one of ours.
  std::random_device random;
  next_read_ = random();
  next_write_ = random();
  Answer answer = ask({Operation::kReadRegisters, 1}, next_read_++);
  for (int tries = 0; answer.expected != next_write_; ++tries) {
    if (tries == kTriesOfADatagram) fail_as_taken();
    answer = ask({Operation::kOpen, 0, next_write_}, answer.expected);
  }
  refused_writes_ = answer.refused_writes;
  memory_bytes_ = answer.memory_bytes;
}

void NetworkLink::fail_as_taken() const { socket_.fail("another host has taken it, or it has been reset"); }

NetworkLink::Answer NetworkLink::ask(const Request& request, std::uint32_t number) {
  socket_.send(request.packet(number));
  return await({&request, 1}, number, 0);
}

NetworkLink::Answer NetworkLink::await(std::span<const Request> requests, std::uint32_t first_number,
                                       std::size_t oldest) {
  for (int tries = 0; tries < kTriesOfADatagram; ++tries) {
    if (tries > 0) socket_.send(requests[oldest].packet(first_number + static_cast<std::uint32_t>(oldest)));
    const auto deadline = std::chrono::steady_clock::now() + kFirstPatience * (1 << tries);
    while (const std::optional<Words> words = socket_.receive(deadline)) {
      if (words->size() < kTrailerWords) continue;
      const auto trailer = words->end() - kTrailerWords;
      const std::size_t index = trailer[0] - first_number;
      if (index < oldest || index >= requests.size() || trailer[1] != requests[index].command()) continue;
      return {index, {words->begin(), trailer}, trailer[2] != 0, trailer[3], trailer[4], trailer[5]};
    }
  }
  socket_.fail("it does not answer: is its bitstream loaded, and this host on its subnet?");
}

NetworkLink::Words NetworkLink::read(std::span<const Request> requests) {
  const std::uint32_t first = std::exchange(next_read_, next_read_ + static_cast<std::uint32_t>(requests.size()));
  std::vector<Words> parts(requests.size());
  Words all;
  for (std::uint32_t oldest = 0, sent = 0; oldest < requests.size();) {
    for (; sent < requests.size() && sent < oldest + window_for(requests[sent].operation); ++sent) {
      socket_.send(requests[sent].packet(first + sent));
    }
    Answer answer = await(requests.first(sent), first, oldest);
    if (answer.expected != next_write_) fail_as_taken();
    const Request& request = requests[answer.index];
    if (answer.refused || answer.data.size() != request.count) {
      socket_.fail(fmt::format("it refused a read at {:#x}", request.address));
    }
    parts[answer.index] = std::move(answer.data);
    for (; oldest < sent && !parts[oldest].empty(); ++oldest) {
      all.insert(all.end(), parts[oldest].begin(), parts[oldest].end());
    }
  }
  return all;
}

void NetworkLink::write(std::span<const Request> requests) {
  const std::uint32_t first = next_write_;
  std::optional<std::uint32_t> last_gap;
  const std::uint32_t refused_before = refused_writes_;
  for (std::uint32_t done = 0, sent = 0; done < requests.size();) {
    for (; sent < requests.size() && sent < done + window_for(requests[sent].operation); ++sent) {
      socket_.send(requests[sent].packet(first + sent));
    }
    const Answer answer = await(requests, first, done);
    const std::uint32_t reached = answer.expected - first;
    if (reached > requests.size()) fail_as_taken();
    if (reached < done) continue;  // a late answer
    done = reached;
    next_write_ = answer.expected;
    refused_writes_ = answer.refused_writes;
    // The board has passed over a request that came before its turn, and so over all that follow.
    if (answer.index > done && last_gap != done) {
      last_gap = done;
      sent = done;
    }
    sent = std::max(sent, done);
  }
  if (refused_writes_ != refused_before) socket_.fail("it refused a write");
}

}  // namespace twistor::board
