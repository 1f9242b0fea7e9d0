#include "video/video_bench.hpp"

#include <Vvideo.h>

#include "coverage.hpp"

namespace twistor::test {
namespace {

void pulse(Vvideo& video, std::uint8_t& clock) {
  for (const int level : {0, 1}) {
    clock = static_cast<std::uint8_t>(level);
    video.eval();
  }
}

}  // namespace

VideoBench::VideoBench(const AxiMemoryOptions& memory, double pixel_rate)
    : context_(std::make_unique<VerilatedContext>()), memory_(memory), pixel_rate_(pixel_rate) {
  context_->threads(1);
  context_->randReset(2);
  video_ = std::make_unique<Vvideo>(context_.get());
  context_->assertOn(false);
  video_->aresetn = video_->video_aresetn = 0;
  video_->s_axil_awvalid = video_->s_axil_wvalid = video_->s_axil_arvalid = video_->m_axi_bvalid = 0;
  video_->s_axil_bready = video_->s_axil_rready = 1;
  video_->s_axil_wstrb = 0xf;
  for (int cycle = 0; cycle < 8; ++cycle) {
    pulse(*video_, video_->aclk);
    pulse(*video_, video_->video_aclk);
  }
  video_->aresetn = video_->video_aresetn = 1;
  context_->assertOn(true);
}

VideoBench::~VideoBench() {
  Verilated::threadContextp(context_.get());
  save_coverage(*context_);
}

VideoBench::Stream VideoBench::frame_of(const Image& image) {
  Stream pixels;
  for (const std::uint8_t grey : image.pixels) {
    pixels.push_back({grey, pixels.empty(), (std::ssize(pixels) + 1) % image.width == 0});
  }
  return pixels;
}

void VideoBench::send(const Stream& pixels, double gaps, std::size_t blanking) {
  const Pixel gap{0x55, true, true, false};
  for (const Pixel& pixel : pixels) {
    while (std::bernoulli_distribution(gaps)(random_)) stream_.push_back(gap);
    stream_.push_back(pixel);
  }
  stream_.insert(stream_.end(), blanking, gap);
}

void VideoBench::tick() {
  Vvideo& top = *video_;
  for (pixel_phase_ += pixel_rate_; pixel_phase_ >= 1; pixel_phase_ -= 1) {
    const Pixel pixel = stream_.empty() ? Pixel{.is_valid = false} : stream_.front();
    if (!stream_.empty()) stream_.pop_front();
    top.s_axis_tdata = pixel.grey;
    top.s_axis_tuser = pixel.starts_frame ? 1 : 0;
    top.s_axis_tlast = pixel.ends_line ? 1 : 0;
    top.s_axis_tvalid = pixel.is_valid ? 1 : 0;
    pulse(top, top.video_aclk);
  }

  const AxiSlaveSignals slave = memory_.outputs();
  top.m_axi_awready = slave.awready ? 1 : 0;
  top.m_axi_wready = slave.wready ? 1 : 0;
  top.m_axi_bvalid = slave.b.valid ? 1 : 0;
  top.m_axi_bresp = slave.b.resp;
  const AxiMasterSignals master{
      .aw = {top.m_axi_awvalid != 0, top.m_axi_awaddr, top.m_axi_awlen, top.m_axi_awsize, top.m_axi_awburst},
      .w = {top.m_axi_wvalid != 0, top.m_axi_wdata, top.m_axi_wstrb, top.m_axi_wlast != 0},
      .bready = top.m_axi_bready != 0};
  checker_.check(master, slave);
  memory_.tick(master);
  pulse(top, top.aclk);
}

void VideoBench::run_dry() {
  while (is_sending()) tick();
  for (int cycle = 0; cycle < 20000; ++cycle) tick();
}

bool VideoBench::interrupts() const { return video_->irq != 0; }

std::uint32_t VideoBench::access(std::uint32_t address, bool writes, std::uint32_t value) {
  Vvideo& top = *video_;
  top.s_axil_awaddr = top.s_axil_araddr = static_cast<std::uint16_t>(address);
  top.s_axil_wdata = value;
  top.s_axil_awvalid = top.s_axil_wvalid = writes ? 1 : 0;
  top.s_axil_arvalid = writes ? 0 : 1;
  while (top.s_axil_awready == 0 && top.s_axil_arready == 0) tick();
  tick();
  top.s_axil_awvalid = top.s_axil_wvalid = top.s_axil_arvalid = 0;
  while (top.s_axil_bvalid == 0 && top.s_axil_rvalid == 0) tick();
  refusals_ += (writes ? top.s_axil_bresp : top.s_axil_rresp) != kAxiOkay ? 1 : 0;
  tick();
  return top.s_axil_rdata;
}

twistor_bus VideoBench::bus() {
  return {[](void* bench, std::uint32_t address) { return static_cast<VideoBench*>(bench)->access(address, false, 0); },
          [](void* bench, std::uint32_t address, std::uint32_t value) {
            static_cast<VideoBench*>(bench)->access(address, true, value);
          },
          this};
}

}  // namespace twistor::test
