// Runs SIFT's microcode.
#pragma once

#include <vector>

#include "device/session.hpp"
#include "programs/sift/sift.hpp"

namespace twistor::sift {

Buffer buffer_of(const Image& image);

// `prefix` is for a program that links SIFT, as "sift_".
Arguments arguments_for(const Buffer& image, const Options& options, const Buffer& mask,
                        const std::string& prefix = "");
Buffer records_in(const Reply& reply, const std::string& prefix = "");

// In the order of output.
std::vector<Feature> read_features(Session& session, const Buffer& records);

std::vector<Feature> device_features(Session& session, const Image& image, const Options& options,
                                     const Image& mask = {});

}  // namespace twistor::sift
