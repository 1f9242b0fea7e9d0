#include "simulated_soc.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "Vsoc.h"
#include "board/network_link.hpp"

namespace twistor::test {
namespace {

SimulatedSoc::Picoseconds period_of(double megahertz) {
  return static_cast<SimulatedSoc::Picoseconds>(std::ceil(1e6 / megahertz));
}

sockaddr_in loopback(std::uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

}  // namespace

SimulatedSoc::SimulatedSoc()
    : context_(std::make_unique<VerilatedContext>()), top_(std::make_unique<Vsoc>(context_.get())) {
  system_ = {&top_->system_clock, period_of(SYSTEM_MHZ), 0};
  core_ = {&top_->core_clock, 0, 0};
  wire_ = {&top_->wire_clock, period_of(125), 0};
}

SimulatedSoc& SimulatedSoc::after_reset(double core_mhz) {
  static SimulatedSoc soc;
  soc.core_.period = period_of(core_mhz);
  soc.incoming_.clear();
  soc.top_->reset = 1;
  soc.run(20 * kMicrosecond);
  soc.top_->reset = 0;
  soc.answers.clear();
  soc.run(kMicrosecond);
  return soc;
}

// Nothing acts on a falling edge, so each clock falls when another rises.
void SimulatedSoc::step() {
  const Picoseconds time = std::min({system_.next_edge, core_.next_edge, wire_.next_edge});
  bool is_still_high = false;
  for (Clock* clock : {&system_, &core_, &wire_}) {
    is_still_high |= std::exchange(*clock->pin, 0) != 0 && clock->next_edge == time;
  }
  if (is_still_high) top_->eval();
  for (Clock* clock : {&system_, &core_, &wire_}) {
    if (clock->next_edge != time) continue;
    *clock->pin = 1;
    clock->next_edge += clock->period;
  }
  top_->eval();
  now_ = time;
  if (top_->wire_clock != 0) serve_wire();
}

void SimulatedSoc::serve_wire() {
  constexpr int kGapBytes = 12;
  if (receiving_.empty() && !incoming_.empty() && incoming_.begin()->first <= now_) {
    const Bytes frame = std::move(incoming_.extract(incoming_.begin()).mapped());
    receiving_.assign(frame.begin(), frame.end());
    receiving_.insert(receiving_.end(), kGapBytes, -1);
  }
  if (!receiving_.empty()) {
    top_->rx_valid = receiving_.front() >= 0 ? 1 : 0;
    top_->rx_data = static_cast<std::uint8_t>(receiving_.front());
    receiving_.pop_front();
  }

  if (top_->reset != 0) {
    transmitted_.clear();
  } else if (top_->tx_valid != 0) {
    transmitted_.push_back(top_->tx_data);
  } else if (!transmitted_.empty()) {
    Received received = read_frame(std::exchange(transmitted_, {}));
    if (received.datagram) {
      answers.push_back(std::move(*received.datagram));
    } else {
      send(std::move(received.arp_reply));
    }
  }
}

void SimulatedSoc::run(Picoseconds time) {
  for (const Picoseconds end = now_ + time; now_ < end;) step();
}

void SimulatedSoc::send(Bytes frame, Picoseconds delay) { incoming_.emplace(now_ + delay, std::move(frame)); }

std::uint32_t SimulatedSoc::access(std::uint32_t address, bool writes, std::uint32_t value) {
  top_->cpu_address = address;
  top_->cpu_writes = writes ? 1 : 0;
  top_->cpu_written = value;
  top_->cpu_request = 1;
  for (const Picoseconds deadline = now_ + 100 * kMicrosecond; top_->cpu_done == 0; step()) {
    if (now_ > deadline) throw std::runtime_error("the SoC's bus does not answer");
  }
  const std::uint32_t read = top_->cpu_read;
  for (const Picoseconds edge = system_.next_edge; now_ < edge;) step();
  top_->cpu_request = 0;
  run(2 * system_.period);
  return read;
}

std::uint32_t SimulatedSoc::load(std::uint32_t address) { return access(address, false, 0); }
void SimulatedSoc::store(std::uint32_t address, std::uint32_t value) { access(address, true, value); }

void SimulatedSoc::film(const Image& image) {
  for (std::size_t n = 0; n < image.pixels.size(); ++n) {
    top_->pixel_data = image.pixels[n];
    top_->pixel_first = n == 0 ? 1 : 0;
    top_->pixel_last = (n + 1) % static_cast<std::size_t>(image.width) == 0 ? 1 : 0;
    for (const bool valid : {true, false}) {
      top_->pixel_valid = valid ? 1 : 0;
      for (const Picoseconds edge = wire_.next_edge; now_ < edge;) step();
    }
  }
}

bool SimulatedSoc::core_event() const { return top_->core_event != 0; }
bool SimulatedSoc::video_event() const { return top_->video_event != 0; }

Bridge::Bridge(SimulatedSoc& soc, Network network)
    : soc_(&soc),
      network_(std::move(network)),
      descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  if (bind(descriptor_, name, size) != 0 || getsockname(descriptor_, name, &size) != 0) {
    throw std::runtime_error("cannot open a UDP port on 127.0.0.1");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] { serve(); });
}

Bridge::~Bridge() {
  stops_ = true;
  thread_.join();
  close(descriptor_);
}

// One for each copy of a datagram that arrives.
std::vector<SimulatedSoc::Picoseconds> Bridge::delays() {
  const SimulatedSoc::Picoseconds usual = network_.round_trip / 2;
  const SimulatedSoc::Picoseconds late = usual + random_() % 200 * SimulatedSoc::kMicrosecond;
  const double luck = std::uniform_real_distribution<>()(random_);
  if (luck >= 3 * network_.mishaps) return {usual};
  ++mishaps_;
  if (luck >= 2 * network_.mishaps) return {late};
  if (luck >= network_.mishaps) return {usual, late};
  return {};
}

// Returns whether there were any.
bool Bridge::pass_answers() {
  bool passed = false;
  for (; !outgoing_.empty() && outgoing_.begin()->first <= soc_->now(); passed = true) {
    const Datagram answer = std::move(outgoing_.extract(outgoing_.begin()).mapped());
    const sockaddr_in host = loopback(answer.host_port);
    sendto(descriptor_, answer.payload.data(), answer.payload.size(), 0, reinterpret_cast<const sockaddr*>(&host),
           sizeof host);
  }
  return passed;
}

void Bridge::pass_requests() {
  const SimulatedSoc::Picoseconds departure = std::max(host_is_busy_until_, soc_->now());
  while (true) {
    Bytes payload(2048);
    sockaddr_in host{};
    socklen_t size = sizeof host;
    const ssize_t bytes =
        recvfrom(descriptor_, payload.data(), payload.size(), 0, reinterpret_cast<sockaddr*>(&host), &size);
    if (bytes < 0) return;
    payload.resize(static_cast<std::size_t>(bytes));
    if (network_.observe) network_.observe(payload, departure);
    const Bytes frame = frame_to_board({payload, ntohs(host.sin_port), board::NetworkLink::kPort});
    for (const auto delay : delays()) soc_->send(frame, departure - soc_->now() + delay);
  }
}

void Bridge::serve() {
  // A host that stands still cannot notice that its patience has ended, so it gets a turn then too.
  constexpr SimulatedSoc::Picoseconds kHostPatience = 5000 * SimulatedSoc::kMicrosecond;
  pollfd first_request{descriptor_, POLLIN, 0};
  while (!stops_ && poll(&first_request, 1, 10) <= 0) continue;
  for (bool is_first = true; !stops_; is_first = false, soc_->run(SimulatedSoc::kMicrosecond)) {
    const SimulatedSoc::Picoseconds now = soc_->now();
    for (const Datagram& answer : std::exchange(soc_->answers, {})) {
      for (const auto delay : delays()) outgoing_.emplace(now + delay, answer);
    }
    if (now < host_is_busy_until_) continue;
    const bool has_news = pass_answers();
    if (network_.host_turn && (has_news || is_first || now >= host_is_busy_until_ + kHostPatience)) {
      host_is_busy_until_ = now + network_.host_turn();
    }
    pass_requests();
  }
}

}  // namespace twistor::test
