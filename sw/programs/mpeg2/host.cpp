#include "device/window.hpp"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {
namespace {

static_assert(sizeof(Macroblock) == 808, "the microcode reads it as it is");

// Keeps the frame stores in the window from one picture to the next. Each picture is one run.
class DeviceDecoder {
 public:
  DeviceDecoder(Processor& processor, const Sequence& sequence, bool makes_rgb)
      : processor_(&processor),
        luma_bytes_(static_cast<std::uint32_t>(sequence.columns * sequence.rows * kMacroblockSide * kMacroblockSide)) {
    WindowPlan plan;
    macroblocks_ = plan.take(sizeof(Macroblock) * static_cast<std::size_t>(sequence.columns * sequence.rows));
    for (std::uint32_t& store : stores_) store = plan.take(luma_bytes_ * 3 / 2);
    if (makes_rgb) rgb_ = plan.take(std::uint64_t{3} * luma_bytes_);
    processor.allocate(plan.bytes());
  }

  Measured<Frame> decode(const Sequence& sequence, const Picture& picture, const Stores& stores,
                         const RunOptions& options) {
    write_records(*processor_, macroblocks_, picture.macroblocks);
    processor_->write_data({{"macroblocks", macroblocks_},
                            {"macroblock_count", std::ssize(picture.macroblocks)},
                            {"pitch", sequence.columns * kMacroblockSide},
                            {"luma_bytes", luma_bytes_},
                            {"forward_frame", stores_.at(stores.references[0])},
                            {"backward_frame", stores_.at(stores.references[1])},
                            {"target_frame", stores_.at(stores.target)},
                            {"rgb_frame", rgb_},
                            {"is_progressive", picture.is_progressive},
                            {"dc_multiplier", picture.dc_multiplier}});
    for (std::uint32_t n = 0; n < 128; ++n) {
      processor_->write_data("matrices", static_cast<std::uint32_t>(picture.matrices.at(n / 64).at(n % 64)), n);
    }
    for (std::uint32_t n = 0; n < 4 && rgb_ != 0; ++n) {
      processor_->write_data("chroma_weights", static_cast<std::uint32_t>(chroma_weights(sequence).at(n)), n);
    }
    const RunStats stats = processor_->run(options);
    if (rgb_ != 0) return {read_records<std::uint8_t>(*processor_, rgb_, std::size_t{3} * luma_bytes_), stats};
    return {read_records<std::uint8_t>(*processor_, stores_.at(stores.target), luma_bytes_ * 3 / 2), stats};
  }

 private:
  Processor* processor_;
  std::uint32_t luma_bytes_;
  std::uint32_t macroblocks_ = 0;
  std::array<std::uint32_t, 3> stores_{};
  std::uint32_t rgb_ = 0;
};

}  // namespace

Measured<Frames> device_frames(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options) {
  processor.load(program);
  DeviceDecoder decoder(processor, survey(job).sequence, job.makes_rgb);
  RunStats total;
  RunOptions each = options;
  if (options.progress) each.progress = [&](std::uint64_t cycles) { options.progress(total.cycles + cycles); };
  Frames frames = decode_in_order(job, [&](const Sequence& sequence, const Picture& picture, const Stores& stores) {
    Measured<Frame> frame = decoder.decode(sequence, picture, stores, each);
    total += frame.stats;
    return std::move(frame.result);
  });
  return {std::move(frames), total};
}

}  // namespace twistor::mpeg2
