#include "programs/sift/host.hpp"

#include <algorithm>

namespace twistor::sift {
namespace {

Feature to_feature(const twistor_sift_feature& record) {
  return {.octave = record.octave,
          .y = record.y,
          .x = record.x,
          .level = record.level,
          .angle = record.angle,
          .y_offset = record.y_offset,
          .x_offset = record.x_offset,
          .sigma = record.sigma,
          .contrast = record.contrast,
          .descriptor = std::to_array(record.descriptor)};
}

}  // namespace

Buffer buffer_of(const Image& image) {
  return Buffer::of(image.pixels, {static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width)});
}

Arguments arguments_for(const Buffer& image, const Options& options, const Buffer& mask, const std::string& prefix) {
  Arguments arguments{{{prefix + "image_address", image}}};
  if (mask.form().bytes() != 0) arguments.buffers.emplace(prefix + "mask_address", mask);
  return arguments.with(options, prefix);
}

Buffer records_in(const Reply& reply, const std::string& prefix) {
  const auto count = static_cast<std::size_t>(reply.result(prefix + "count"));
  return reply.buffers.at(prefix + "results_address")
      .part(sizeof(twistor_sift_summary), Form::of<twistor_sift_feature>({count}));
}

std::vector<Feature> to_features(std::span<const twistor_sift_feature> records) {
  std::vector<Feature> features(records.size());
  std::ranges::transform(records, features.begin(), to_feature);
  std::ranges::sort(features);
  return features;
}

std::vector<Feature> device_features(Session& session, const Image& image, const Options& options, const Image& mask) {
  check(image, options, mask);
  const Reply reply = session.run("sift", arguments_for(buffer_of(image), options, buffer_of(mask)));
  return to_features(session.read<twistor_sift_feature>(records_in(reply)));
}

}  // namespace twistor::sift
