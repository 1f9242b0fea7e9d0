// The built-in programs.
#include <algorithm>
#include <cmath>

#include "features/extract.hpp"
#include "native.hpp"
#include "programs/crop_resize/crop_resize.hpp"
#include "programs/dic/report.hpp"
#include "programs/match/match.hpp"
#include "programs/phase/phase.hpp"
#include "programs/selftest/selftest.hpp"

namespace twistor::python {
namespace {

// Rows of x, y, sigma, angle and response; and the descriptors.
py::tuple to_arrays(const std::vector<Keypoint>& keypoints) {
  std::vector<double> geometry;
  std::vector<std::uint8_t> descriptors;
  for (const Keypoint& each : keypoints) {
    geometry.insert(geometry.end(), {each.x, each.y, each.sigma, each.angle, each.response});
    descriptors.insert(descriptors.end(), each.descriptor.begin(), each.descriptor.end());
  }
  return py::make_tuple(to_array(geometry), to_array(descriptors));
}

py::tuple sift_call(Call& call, const Image& image, const ExtractOptions& options) {
  return to_arrays(call.run([&](Session& session) { return extract_keypoints(session, image, options); }));
}

py::tuple sift_arguments(const ExtractOptions& options, int width, int height) {
  const Image mask = working_mask(options);
  sift::check({width, height, {}}, options.sift, mask);
  return to_python(sift::arguments_for(Buffer(), options.sift, sift::buffer_of(mask)));
}

// The features in a stage's buffer of results, and for each record there its place among them.
py::tuple sift_outcome(const Array<std::uint8_t>& bytes, std::size_t count) {
  const py::object rest = bytes[py::slice(sizeof(twistor_sift_summary), bytes.size(), 1)];
  auto records = to_records<sift::Feature>(rest);
  records.resize(count);
  std::vector<sift::Feature> features = records;
  std::ranges::sort(features);
  const std::vector<std::ptrdiff_t> places = transformed(records, [&](const sift::Feature& record) {
    return std::ranges::lower_bound(features, record) - features.begin();
  });
  return py::make_tuple(to_arrays(to_keypoints(features)), to_array(places));
}

// Rows of query, nearest and squared distance.
Array<std::uint32_t> match_call(Call& call, const Array<std::uint8_t>& queries, const Array<std::uint8_t>& descriptors,
                                int ratio) {
  const match::Job job{to_records<Descriptor>(queries), to_records<Descriptor>(descriptors), ratio};
  std::vector<std::uint32_t> rows;
  for (const match::Match& each : call.compute(job, match::golden_matches, match::device_matches))
    rows.insert(rows.end(), {each.query, each.nearest, each.squared_distance});
  return to_array(rows);
}

void bind_features(py::module_& module) {
  py::class_<ExtractOptions>(module, "SiftOptions")
      .def(py::init([](const py::dict& keywords, const Image& mask, int max_image_size) {
        return ExtractOptions{to_options<sift::Options>(keywords), mask, max_image_size};
      }));
  module.def("sift", sift_call).def("sift_arguments", sift_arguments).def("sift_outcome", sift_outcome);
  module.def("match", match_call).def("hundredths", match::hundredths);
}

void bind_crop_resize(py::module_& module) {
  using namespace crop_resize;
  py::class_<Job>(module, "CropJob")
      .def(py::init([](const std::vector<std::array<double, 4>>& boxes, int image_width, int image_height, int width,
                       int height, const std::string& box_mode, bool normalised, double scale,
                       const std::string& sampling, bool nearest, double extrapolation) {
        Job job{.images = {{{image_width, image_height, {}}}},
                .boxes = {},
                .width = width,
                .height = height,
                .sampling = sampling_named(sampling),
                .nearest = nearest,
                .extrapolation = static_cast<std::uint16_t>(std::lround(extrapolation * kGreyLevel))};
        const Notation notation = notation_named(box_mode, normalised, scale);
        for (const auto& numbers : boxes) job.boxes.push_back(make_box(numbers, notation, 0, job.images[0][0]));
        return job;
      }))
      .def("arguments", [](const Job& job) { return to_python(arguments_for(job, {0})); });
  module.def("crop_resize", [](Call& call, Job job, const std::vector<Image>& planes) {
    job.images = {planes};
    return to_array(call.compute(job, golden_crops, device_crops));
  });
}

void bind_phase(py::module_& module) {
  using namespace phase;
  module.def("phase", [](Call& call, std::vector<DeepImage> frames, std::vector<double> shifts, double tolerance,
                         std::uint32_t iterations, bool unwraps, bool keeps_every_region) {
    const Job job{.frames = std::move(frames),
                  .shifts = std::move(shifts),
                  .tolerance = tolerance,
                  .iteration_limit = iterations};
    Unwrapped phases;
    const phase::Result result = call.run([&](Session& session) {
      phase::Result found = session.compute(job, golden_phases, device_phases);
      require_good(job, found);
      phases = unwraps ? unwrap(found, job.frames.front().width, keeps_every_region) : Unwrapped{phase_radians(found)};
      return found;
    });
    return py::make_tuple(to_array(phases.radians), to_array(modulation_levels(result, job.frames.front().span)),
                          to_array(result.mask), to_array(shift_radians(job, result)), to_array(phases.regions),
                          phases.region_count, phases.breaks);
  });
}

void bind_dic(py::module_& module) {
  using namespace dic;
  module.def("dic", [](Call& call, const std::vector<DeepImage>& images, const Image& mask, int subset, int step,
                       int range, int max_shift, int strain_radius) {
    const Job job{images.at(0), {images.begin() + 1, images.end()}, mask, subset, step, range, max_shift,
                  strain_radius};
    py::list results;
    for (const Field& field : call.run([&](Session& session) { return measure(session, job); })) {
      std::vector<double> rows;
      for (const FieldPoint& point : field.points) {
        rows.insert(rows.end(), {1.0 * point.x, 1.0 * point.y, point.converged() ? 1.0 : 0.0});
        for (const char* name : {"u", "v", "exx", "eyy", "exy", "zncc"}) rows.push_back(quantity(point, name));
      }
      results.append(py::make_tuple(to_array(rows), failures(field)));
    }
    return results;
  });
}

}  // namespace

void bind_programs(py::module_& module) {
  bind_features(module);
  bind_crop_resize(module);
  bind_phase(module);
  bind_dic(module);
  module.def("selftest", [](const Call& call) {
    const py::gil_scoped_release released;
    return call.engine().test_device().failure;
  });
}

}  // namespace twistor::python
