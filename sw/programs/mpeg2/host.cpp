#include <cstddef>
#include <cstring>
#include <optional>

#include "driver/twistor_mpeg2_layout.h"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {
namespace {

static_assert(offsetof(Macroblock, blocks) == sizeof(twistor_mpeg2_macroblock));

// Without the blocks that its chroma format lacks.
Buffer to_buffer(const Picture& picture) {
  const std::size_t stride = sizeof(twistor_mpeg2_macroblock) + sizeof(Block) * picture.sequence.blocks();
  std::vector<std::uint8_t> bytes(stride * picture.macroblocks.size());
  for (std::size_t n = 0; n < picture.macroblocks.size(); ++n)
    std::memcpy(&bytes[n * stride], &picture.macroblocks[n], stride);
  return {{.shape = {picture.macroblocks.size(), stride}}, std::move(bytes)};
}

// Keeps the frame stores on the device from one picture to the next.
class DeviceDecoder {
 public:
  DeviceDecoder(Session& session, const Sequence& sequence, bool makes_rgb)
      : session_(&session), sequence_(sequence), width_(static_cast<std::uint32_t>(Planes(sequence).width())) {
    const std::size_t luma_bytes = width_ * static_cast<std::size_t>(Planes(sequence).height());
    for (Buffer& store : stores_) session.address(store = Buffer({.shape = {Planes(sequence).size()}}));
    if (makes_rgb) rgb_ = Buffer({.shape = {3 * luma_bytes}});  // after the stores, as its address must not be 0
    sizes_.values = {{"macroblocks_across", sequence.columns}, {"luma_bytes", luma_bytes}, {"is_422", sequence.is_422}};
  }

  [[nodiscard]] bool fits(const Sequence& sequence) const { return have_same_macroblocks(sequence, sequence_); }

  Samples decode(const Picture& picture, const Stores& stores) {
    const std::uint32_t first_line = picture.parity == 0 ? 0 : width_;
    std::vector<std::uint32_t> references;
    for (std::uint32_t field = 0; field < kReferenceFields; ++field) {
      references.push_back(session_->address(stores_.at(stores.references.at(field))) + field % 2 * width_);
    }
    std::vector<int> weights;
    for (const auto& [non_intra, intra] : picture.matrices) {
      for (std::size_t n = 0; n < intra.size(); ++n) weights.push_back(intra.at(n) << 8 | non_intra.at(n));
    }
    Arguments arguments = sizes_;
    arguments.buffers["macroblocks"] = to_buffer(picture);
    arguments.values.insert({{"reference_fields", references},
                             {"target", session_->address(stores_.at(stores.target)) + first_line},
                             {"is_field", picture.is_field},
                             {"is_progressive", picture.is_progressive},
                             {"is_mpeg1", picture.sequence.is_mpeg1},
                             {"dc_multiplier", picture.dc_multiplier},
                             {"weights", weights}});
    if (rgb_) {
      arguments.values.insert({{"rgb_target", session_->address(*rgb_) + 3 * first_line},
                               {"chroma_weights", chroma_weights(picture.sequence)}});
    }
    session_->run("mpeg2", arguments);
    return picture.ends_frame() ? session_->read(rgb_.value_or(stores_.at(stores.target))) : Samples{};
  }

 private:
  Session* session_;
  Sequence sequence_;
  std::uint32_t width_;
  Arguments sizes_;
  std::array<Buffer, kFrameStores> stores_;
  std::optional<Buffer> rgb_;
};

}  // namespace

PictureDecoder device_decoder(Session& session, bool makes_rgb) {
  return [&session, makes_rgb, decoder = std::optional<DeviceDecoder>()](const Picture& picture,
                                                                         const Stores& stores) mutable {
    if (!decoder || !decoder->fits(picture.sequence)) decoder.emplace(session, picture.sequence, makes_rgb);
    return decoder->decode(picture, stores);
  };
}

}  // namespace twistor::mpeg2
