#include <cstddef>
#include <cstring>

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

// What stays on the device from one picture to the next.
struct DeviceFrames {
  Sequence sequence;
  std::array<Buffer, kFrameStores> stores;
  Buffer rgb;
};

}  // namespace

PictureDecoder device_decoder(Session& session, bool makes_rgb) {
  return [&session, makes_rgb, frames = DeviceFrames()](const Picture& picture, const Stores& stores) mutable {
    const Planes planes(picture.sequence);
    const auto width = static_cast<std::uint32_t>(planes.width());
    const std::size_t luma_bytes = width * static_cast<std::size_t>(planes.height());
    if (!have_same_macroblocks(picture.sequence, frames.sequence)) {
      frames = DeviceFrames();
      for (Buffer& store : frames.stores) session.address(store = Buffer({.shape = {planes.size()}}));
      frames.rgb = Buffer({.shape = {3 * luma_bytes}});  // after the stores, as its address must not be 0
      frames.sequence = picture.sequence;
    }
    const Buffer& target = frames.stores.at(stores.target);
    const std::uint32_t first_line = picture.parity == 0 ? 0 : width;
    std::vector<std::uint32_t> references;
    for (std::uint32_t field = 0; field < kReferenceFields; ++field) {
      references.push_back(session.address(frames.stores.at(stores.references.at(field))) + field % 2 * width);
    }
    std::vector<int> weights;
    for (const auto& [non_intra, intra] : picture.matrices) {
      for (std::size_t n = 0; n < intra.size(); ++n) weights.push_back(intra.at(n) << 8 | non_intra.at(n));
    }
    Arguments arguments{{{"macroblocks", to_buffer(picture)}},
                        {{"macroblocks_across", picture.sequence.columns},
                         {"luma_bytes", luma_bytes},
                         {"is_422", picture.sequence.is_422},
                         {"reference_fields", references},
                         {"target", session.address(target) + first_line},
                         {"is_field", picture.is_field},
                         {"is_progressive", picture.is_progressive},
                         {"is_mpeg1", picture.sequence.is_mpeg1},
                         {"dc_multiplier", picture.dc_multiplier},
                         {"weights", weights}}};
    if (makes_rgb) {
      arguments.values["rgb_target"] = session.address(frames.rgb) + 3 * first_line;
      arguments.values["chroma_weights"] = chroma_weights(picture.sequence);
    }
    session.run("mpeg2", arguments);
    return picture.ends_frame() ? session.read(makes_rgb ? frames.rgb : target) : Samples{};
  };
}

}  // namespace twistor::mpeg2
