#include <algorithm>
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
  flatten(record.levels, macroblock.blocks);
  return record;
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
    records_ = plan.take(sizeof(twistor_mpeg2_macroblock) * static_cast<std::size_t>(sequence.columns * sequence.rows));
    for (std::uint32_t& store : stores_) store = plan.take(luma_bytes_ * 3 / 2);
    if (makes_rgb) rgb_ = plan.take(std::uint64_t{3} * luma_bytes_);
    processor.allocate(plan.bytes());
  }

  [[nodiscard]] bool fits(const Sequence& sequence) const { return have_same_macroblocks(sequence, sequence_); }

  RunStats decode(const Picture& picture, const Stores& stores, const RunOptions& options) {
    std::vector<twistor_mpeg2_macroblock> records(picture.macroblocks.size());
    std::ranges::transform(picture.macroblocks, records.begin(), to_record);
    write_records(*processor_, records_, records);
    write_parameters(*processor_, parameters_for(picture, stores));
    return processor_->run(options);
  }

  Samples read_frame(std::size_t store) {
    if (rgb_ != 0) return read_records<std::uint8_t>(*processor_, rgb_, std::size_t{3} * luma_bytes_);
    return read_records<std::uint8_t>(*processor_, stores_.at(store), luma_bytes_ * 3 / 2);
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
    parameters.dc_multiplier = static_cast<std::uint32_t>(picture.dc_multiplier);
    flatten(parameters.matrices, picture.matrices);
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

Measured<Losses> device_decode(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options) {
  processor.load(program);
  std::optional<DeviceDecoder> decoder;
  RunStats total;
  RunOptions each = options;
  if (options.progress) each.progress = [&](std::uint64_t cycles) { options.progress(total.cycles + cycles); };
  Losses losses = decode_in_order(job, [&](const Picture& picture, const Stores& stores) {
    if (!decoder || !decoder->fits(picture.sequence)) decoder.emplace(processor, picture.sequence, job.makes_rgb);
    total += decoder->decode(picture, stores, each);
    return picture.ends_frame() ? decoder->read_frame(stores.target) : Samples{};
  });
  return {std::move(losses), total};
}

}  // namespace twistor::mpeg2
