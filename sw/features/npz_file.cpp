#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "features/key_file.hpp"
#include "files/npy.hpp"

namespace twistor {
namespace {

// An array of real numbers, with the members of a keypoint that are its columns.
struct RealArray {
  std::string name;
  std::vector<double Keypoint::*> columns;

  [[nodiscard]] std::vector<std::size_t> shape(std::size_t count) const {
    return columns.size() == 1 ? std::vector{count} : std::vector{count, columns.size()};
  }
};

std::array<RealArray, 4> real_arrays() {
  return {{{"xy", {&Keypoint::x, &Keypoint::y}},
           {"sigma", {&Keypoint::sigma}},
           {"angle", {&Keypoint::angle}},
           {"response", {&Keypoint::response}}}};
}

template <typename Real>
double real_at(const NpyArray& array, std::size_t index) {
  Real value = 0;
  std::memcpy(&value, &array.bytes[index * sizeof value], sizeof value);
  return value;
}

void read_reals(std::string_view file, const RealArray& form, std::vector<Keypoint>& keypoints) {
  const NpyArray array = decode_npz(file, form.name);
  const std::vector<std::size_t> shape = form.shape(keypoints.size());
  if ((array.descr != "<f4" && array.descr != "<f8") || array.shape != shape) {
    throw std::runtime_error(fmt::format("\"{}\" must be floats of shape ({})", form.name, fmt::join(shape, ", ")));
  }
  std::size_t index = 0;
  for (Keypoint& keypoint : keypoints) {
    for (const auto column : form.columns) {
      keypoint.*column = array.descr == "<f4" ? real_at<float>(array, index++) : real_at<double>(array, index++);
      if (!std::isfinite(keypoint.*column))
        throw std::runtime_error(fmt::format("\"{}\" is not all finite", form.name));
    }
  }
}

}  // namespace

std::string format_npz(std::span<const Keypoint> keypoints) {
  std::vector<std::pair<std::string, std::string>> arrays;
  for (const RealArray& form : real_arrays()) {
    std::vector<float> values;
    for (const Keypoint& keypoint : keypoints) {
      for (const auto column : form.columns) values.push_back(static_cast<float>(keypoint.*column));
    }
    arrays.emplace_back(form.name, encode_npy(form.shape(keypoints.size()), values));
  }
  const std::vector<Descriptor> descriptors = descriptors_of(keypoints);
  arrays.emplace_back("descriptors", encode_npy("|u1", {keypoints.size(), sift::kDescriptorLength},
                                                std::as_bytes(std::span(descriptors))));
  return encode_npz(arrays);
}

std::vector<Keypoint> parse_npz(std::string_view file) {
  const NpyArray descriptors = decode_npz(file, "descriptors");
  if (!descriptors.descr.ends_with("u1") || descriptors.shape.size() != 2 ||
      descriptors.shape[1] != sift::kDescriptorLength) {
    throw std::runtime_error("\"descriptors\" must be uint8 of shape (N, 128)");
  }
  std::vector<Keypoint> keypoints(descriptors.shape[0]);
  for (std::size_t n = 0; n < keypoints.size(); ++n) {
    std::copy_n(&descriptors.bytes[n * sift::kDescriptorLength], sift::kDescriptorLength,
                keypoints[n].descriptor.begin());
  }
  for (const RealArray& form : real_arrays()) read_reals(file, form, keypoints);
  return keypoints;
}

}  // namespace twistor
