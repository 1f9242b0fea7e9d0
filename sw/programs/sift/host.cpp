#include "programs/sift/host.hpp"

#include <algorithm>

namespace twistor::sift {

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
  return reply.buffers.at(prefix + "results_address").part(sizeof(twistor_sift_summary), Form::of<Feature>({count}));
}

std::vector<Feature> read_features(Session& session, const Buffer& records) {
  std::vector<Feature> features = session.read<Feature>(records);
  std::ranges::sort(features);
  return features;
}

std::vector<Feature> device_features(Session& session, const Image& image, const Options& options, const Image& mask) {
  check(image, options, mask);
  const Reply reply = session.run("sift", arguments_for(buffer_of(image), options, buffer_of(mask)));
  return read_features(session, records_in(reply));
}

}  // namespace twistor::sift
