#include <cstring>
#include <optional>

#include "device/parameters.hpp"
#include "device/window.hpp"
#include "driver/twistor_mpeg2_layout.h"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {
namespace {

// Nested arrays, to the flat field of a record.
template <typename Field, typename Values>
void flatten(Field& field, const Values& values) {
  static_assert(sizeof field == sizeof values);
  std::memcpy(&field, &values, sizeof field);
}

twistor_mpeg2_macroblock to_record(const Macroblock& macroblock) {
  twistor_mpeg2_macroblock record{};
  flatten(record.vectors, macroblock.vectors);
  flatten(record.source_fields, macroblock.source_fields);
  flatten(record.uses_prediction, macroblock.uses_prediction);
  record.predicts_fields = macroblock.predicts_fields;
  record.has_field_dct = macroblock.has_field_dct;
  record.quantiser = macroblock.quantiser;
  record.is_intra = macroblock.is_intra;
  return record;
}

std::size_t macroblock_bytes(const Sequence& sequence) {
  return sizeof(twistor_mpeg2_macroblock) + sizeof(Block) * sequence.blocks();
}

// Each macroblock's record, and then its blocks.
std::vector<std::uint8_t> to_bytes(const Picture& picture) {
  const std::size_t stride = macroblock_bytes(picture.sequence);
  std::vector<std::uint8_t> bytes(stride * picture.macroblocks.size());
  for (std::size_t n = 0; n < picture.macroblocks.size(); ++n) {
    const twistor_mpeg2_macroblock record = to_record(picture.macroblocks[n]);
    std::memcpy(&bytes[n * stride], &record, sizeof record);
    std::memcpy(&bytes[n * stride + sizeof record], &picture.macroblocks[n].blocks, stride - sizeof record);
  }
  return bytes;
}

// Keeps the frame stores in the window from one picture to the next. Each picture is one run.
class DeviceDecoder {
 public:
  DeviceDecoder(Processor& processor, const Sequence& sequence, bool makes_rgb)
      : processor_(&processor),
        sequence_(sequence),
        width_(static_cast<std::uint32_t>(Planes(sequence).width())),
        luma_bytes_(width_ * static_cast<std::uint32_t>(Planes(sequence).height())) {
    WindowPlan plan;
    records_ = plan.take(macroblock_bytes(sequence) * static_cast<std::size_t>(sequence.columns * sequence.rows));
    for (std::uint32_t& store : stores_) store = plan.take(Planes(sequence).size());
    if (makes_rgb) rgb_ = plan.take(std::uint64_t{3} * luma_bytes_);
    processor.allocate(plan.bytes());
  }

  [[nodiscard]] bool fits(const Sequence& sequence) const { return have_same_macroblocks(sequence, sequence_); }

  RunStats decode(const Picture& picture, const Stores& stores, const RunOptions& options) {
    write_records(*processor_, records_, to_bytes(picture));
    write_parameters(*processor_, parameters_for(picture, stores));
    return processor_->run(options);
  }

  Samples read_frame(std::size_t store) {
    if (rgb_ != 0) return read_records<std::uint8_t>(*processor_, rgb_, std::size_t{3} * luma_bytes_);
    return read_records<std::uint8_t>(*processor_, stores_.at(store), Planes(sequence_).size());
  }

 private:
  [[nodiscard]] twistor_mpeg2_parameters parameters_for(const Picture& picture, const Stores& stores) const {
    const std::uint32_t first_line = picture.parity == 0 ? 0 : width_;
    twistor_mpeg2_parameters parameters{};
    parameters.macroblocks = records_;
    parameters.macroblock_count = static_cast<std::uint32_t>(picture.macroblocks.size());
    parameters.macroblocks_across = width_ / kMacroblockSide;
    parameters.luma_bytes = luma_bytes_;
    for (std::uint32_t field = 0; field < kReferenceFields; ++field) {
      parameters.reference_fields[field] = stores_.at(stores.references.at(field)) + field % 2 * width_;
    }
    parameters.target = stores_.at(stores.target) + first_line;
    parameters.is_field = picture.is_field ? 1 : 0;
    parameters.is_progressive = picture.is_progressive ? 1 : 0;
    parameters.is_mpeg1 = picture.sequence.is_mpeg1 ? 1 : 0;
    parameters.is_422 = picture.sequence.is_422 ? 1 : 0;
    parameters.dc_multiplier = static_cast<std::uint32_t>(picture.dc_multiplier);
    for (std::size_t n = 0; n < std::size(parameters.weights); ++n) {
      const auto& [non_intra, intra] = picture.matrices.at(n / 64);
      parameters.weights[n] = static_cast<std::uint16_t>(intra.at(n % 64) << 8 | non_intra.at(n % 64));
    }
    if (rgb_ != 0) {
      parameters.rgb_target = rgb_ + 3 * first_line;
      flatten(parameters.chroma_weights, chroma_weights(picture.sequence));
    }
    return parameters;
  }

  Processor* processor_;
  Sequence sequence_;
  std::uint32_t width_;
  std::uint32_t luma_bytes_;
  std::uint32_t records_ = 0;
  std::array<std::uint32_t, kFrameStores> stores_{};
  std::uint32_t rgb_ = 0;
};

}  // namespace

PictureDecoder device_decoder(Processor& processor, const Program& program, bool makes_rgb, const RunOptions& options,
                              RunStats& total) {
  processor.load(program);
  return
      [&, makes_rgb, decoder = std::optional<DeviceDecoder>()](const Picture& picture, const Stores& stores) mutable {
        if (!decoder || !decoder->fits(picture.sequence)) decoder.emplace(processor, picture.sequence, makes_rgb);
        total += decoder->decode(picture, stores, options);
        return picture.ends_frame() ? decoder->read_frame(stores.target) : Samples{};
      };
}

}  // namespace twistor::mpeg2
