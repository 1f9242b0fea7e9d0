#include "programs/crop_resize/crop_resize.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "image/image_file.hpp"
#include "iss/checked_device.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using crop_resize::Job;
using crop_resize::Sampling;

Image random_plane(int width, int height, std::mt19937& random) {
  Image plane{width, height, std::vector<std::uint8_t>(static_cast<std::size_t>(width * height))};
  for (std::uint8_t& pixel : plane.pixels) pixel = static_cast<std::uint8_t>(random());
  return plane;
}

double exact_place(Sampling sampling, double low, double high, double i, double count) {
  if (high < low) return exact_place(sampling, high, low, count - 1 - i, count);
  const double length = high - low;
  if (sampling == Sampling::kOffsetCorners) return low + (i + 0.5) * std::max(1.0, length) / count;
  if (sampling == Sampling::kDefault) return std::min(low + i * (length + 1) / count, high);
  if (sampling == Sampling::kUnalignCorners) return std::clamp(low + (i + 0.5) * (length + 1) / count - 0.5, low, high);
  if (count > 1) return low + i * length / (count - 1);
  return sampling == Sampling::kAlignCorners ? (low + high) / 2 : low;
}

double exact_sample(const Job& job, const Image& plane, double x, double y) {
  if (x < 0 || y < 0 || x > plane.width - 1 || y > plane.height - 1) return job.extrapolation / 256.0;
  const auto at = [&](double column, double row) {
    return plane.pixels[static_cast<std::size_t>(row * plane.width + column)];
  };
  if (job.nearest) return at(std::round(x), std::round(y));
  const auto along = [&](double row) {
    return std::lerp(at(std::floor(x), row), at(std::ceil(x), row), x - std::floor(x));
  };
  return std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
}

// Gives the job random boxes, some flipped and some partly outside, and checks them against double precision.
void check_random_boxes(Job job, int boxes, std::mt19937& random) {
  std::vector<double> expected;
  for (int n = 0; n < boxes; ++n) {
    const std::size_t image = static_cast<std::size_t>(n) % job.images.size();
    const auto edge = [&](int side) { return std::uniform_real_distribution(-0.1, 1.1)(random) * side; };
    const Image& first = job.images[image].front();
    const std::array edges{edge(first.width), edge(first.height), edge(first.width), edge(first.height)};
    job.boxes.push_back(crop_resize::make_box(edges, {}, image, first));
    for (const Image& plane : job.images[image]) {
      for (int sample = 0; sample < job.width * job.height; ++sample) {
        const auto [row, column] = std::div(sample, job.width);
        expected.push_back(exact_sample(job, plane, exact_place(job.sampling, edges[0], edges[2], column, job.width),
                                        exact_place(job.sampling, edges[1], edges[3], row, job.height)));
      }
    }
  }
  const crop_resize::Crops crops = agreed_result(crop_resize::golden_crops, crop_resize::device_crops, job);
  CHECK(std::ranges::equal(crops, expected,
                           [](double ours, double exact) { return std::abs(ours / 256 - exact) < 0.02; }));
}

TEST_CASE("random boxes are as in double precision, in every mode") {
  std::mt19937 random(1);
  Job job{.images = {{}, {}}, .boxes = {}, .extrapolation = 77 * 256};
  for (int channel = 0; channel < 3; ++channel) {
    job.images[0].push_back(random_plane(41, 23, random));
    job.images[1].push_back(random_plane(7, 60, random));
  }
  job.sampling = static_cast<Sampling>(GENERATE(range(0, 5)));
  job.nearest = GENERATE(false, true);
  for (const auto& [width, height] : {std::pair{1, 1}, {13, 29}}) {
    job.width = width;
    job.height = height;
    check_random_boxes(job, 4, random);
  }
}

TEST_CASE("boxes and crops may be wider than local memory") {
  std::mt19937 random(2);
  const int width = GENERATE(2, 9, 1300);
  check_random_boxes({.images = {{random_plane(3000, 3, random)}}, .boxes = {}, .width = width, .height = 2}, 5,
                     random);
}

TEST_CASE("pixels that were not fetched reach no crop") {
  std::mt19937 random(3);
  Job job{.images = {{random_plane(9, 9, random)}}, .boxes = {}, .width = 7, .height = 7};
  job.boxes.push_back(crop_resize::make_box({-4, -4, 8, 8}, {}, 0, job.images[0][0]));
  job.boxes.push_back(crop_resize::make_box({20, 0, 30, 8}, {}, 0, job.images[0][0]));
  CheckedDevice device({.side = 4});
  Session session = session_on(device, 4);
  CHECK(device_crops(session, job) == golden_crops(job));
}

class CropFolder : public Scratch {
 public:
  CropFolder() {
    std::vector<int> counting(16);
    std::iota(counting.begin(), counting.end(), 1);
    write("count.pgm", pnm_file(5, 4, 4, 255, counting));
    write("colour.ppm", pnm_file(6, 2, 1, 255, {0, 100, 255, 20, 50, 0}));
  }

  [[nodiscard]] std::string counted(const std::string& arguments) const {
    return output("twistor crop-resize count.pgm " + arguments);
  }
};

TEST_CASE_METHOD(CropFolder, "the known answers hold") {
  CHECK(counted("--box 1,1,2,2 --box 2,2,1,1 --size 2x2") == "6 7\n10 11\n\n11 10\n7 6\n");
  CHECK(counted("--box 1,1,2,2 --size 1x1") == "8.5\n");
  CHECK(counted("--box 1,1,2,2 --size 1x1 --sampling strict-align") == "6\n");
  CHECK(counted("--box 0,0,3,1 --size 2x2 --box-mode corners-yx") == "1 2\n13 14\n");
  CHECK(counted("--box 1,2,0,2 --size 2x1 --box-mode centre-yx") == "6 8\n");
  CHECK(counted("--box 0,0,1,1 --size 2x2 --normalised") == "1 4\n13 16\n");
  CHECK(counted("--box=-2,0,6,0 --size 3x1 --spatial-scale 0.5 --extrapolation 99") == "99 2 4\n");
  CHECK(counted("--box 0.4,0,1.6,0 --size 2x1 --method nearest") == "1 3\n");

  write("marks.pgm", pnm_file(5, 6, 5, 255, {0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0,
                                             9, 0, 9, 0, 0, 0, 0, 9, 0, 0, 0, 0, 9, 0, 9}));
  CHECK(output("twistor crop-resize marks.pgm --box 1,1,3,3 --box 4,3,3,3 --size 3x3 --box-mode centre-xy --sampling "
               "offset") == "0 1 0\n1 1 1\n0 1 0\n\n9 0 9\n0 9 0\n9 0 9\n");
}

TEST_CASE_METHOD(CropFolder, "an enlarged box keeps to its edges, and a reversed one is its mirror") {
  write("two.pgm", pnm_file(5, 2, 1, 255, {100, 200}));
  const auto resized = [&](const std::string& arguments) { return output("twistor crop-resize two.pgm " + arguments); };
  CHECK(resized("--box 0,0,1,0 --box 1,0,0,0 --size 5x1 --sampling default") ==
        "100 140 180 200 200\n\n200 200 180 140 100\n");
  CHECK(resized("--box 0,0,1,0 --size 5x2 --sampling unalign") == "100 110 150 190 200\n100 110 150 190 200\n");
  CHECK(counted("--box 3,0,1,1 --size 2x1 --sampling offset") == "5.5 4.5\n");
  CHECK(counted("--box 2,2,1,1 --size 1x1 --sampling strict-align") == "6\n");
}

TEST_CASE_METHOD(CropFolder, "a box is in the picture as it is shown") {
  write("turned.webp", webp_file({3, 2, {1, 2, 3, 4, 5, 6}}, exif_block(6)));
  CHECK(output("twistor crop-resize turned.webp --box 0,0,1,2 --size 2x3").starts_with("4 1\n5 2\n6 3\n"));
}

TEST_CASE_METHOD(CropFolder, "colour keeps its channels, in a picture and in an array") {
  output("twistor crop-resize count.pgm colour.ppm --box 0,0,1,0,1 --box 0,0,2,0 --size 3x1 -o out.png");
  const std::vector<Image> planes = read_channels(path("out.png"));
  REQUIRE(planes.size() == 3);
  CHECK(planes[0].pixels == std::vector<std::uint8_t>{0, 10, 20, 1, 2, 3});
  CHECK(planes[2].pixels == std::vector<std::uint8_t>{255, 128, 0, 1, 2, 3});

  output("twistor crop-resize count.pgm --box 1,1,2,2 --size 1x1 -o out.npy");
  CHECK(read("out.npy").find("'shape': (1, 1, 1, 1)") != std::string::npos);
  CHECK(read("out.npy").substr(127) == std::string("\n\0\0\x08\x41", 5));
}

TEST_CASE_METHOD(CropFolder, "a bad box, size or output is refused") {
  const std::string command = "twistor crop-resize count.pgm ";
  check_fails(command + "--box 1,2,3 --size 2x2", 2, "not four numbers");
  check_fails(command + "--box 1,2,3,nan --size 2x2", 2, "\"nan\"");
  check_fails(command + "--box 1,2,3,4,1 --size 2x2", 2, "no image number 1");
  check_fails(command + "--box 1,2,3,99999 --size 2x2", 1, "an edge at 99999");
  check_fails(command + "--box 1,2,3,4 --size 0x2", 2, "--size");
  check_fails(command + "--box 1,2,3,4 --size 2x2 -o out.gif", 2, "out.gif");
  check_fails(command + "colour.ppm --box 1,2,3,4 --size 2x2", 2, "no box is in colour.ppm");
  check_fails("twistor crop-resize colour.ppm --box 0,0,1,0 --size 2x2 -o out.pgm", 2, "no colour");
}

}  // namespace
}  // namespace twistor::test
