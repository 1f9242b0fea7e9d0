#include <fmt/format.h>

#include "device/window.hpp"
#include "kernel/kernel.hpp"

namespace twistor::kernel {
namespace {

std::size_t raster_bytes(const Raster& image) {
  return static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height) *
         static_cast<std::size_t>(bytes_of(image.type));
}

}  // namespace

Type type_of(const Expr& result) {
  for (const Type type : {Type::kU8, Type::kU16, Type::kI16, Type::kI32, Type::kU32}) {
    if (range_of(type).contains(result.range())) return type;
  }
  throw KernelError(fmt::format("{}: the result has the range {}..{}, which needs more than 32 bits",
                                result.node()->line, result.range().low, result.range().high));
}

std::string parameter_name(std::string_view first, std::size_t number) {
  return number == 0 ? std::string(first) : fmt::format("{}{}", first, number + 1);
}

void check(const Job& job) {
  if (job.images.empty() || job.images.size() != job.kernel.inputs.size()) {
    throw KernelError(fmt::format("the kernel takes {} images, and at least one, but got {}", job.kernel.inputs.size(),
                                  job.images.size()));
  }
  const Raster& first = job.images.front();
  if (first.width < 1 || first.height < 1) throw KernelError("the image has no pixels");
  for (std::size_t number = 0; const Raster& image : job.images) {
    if (image.width != first.width || image.height != first.height) {
      throw KernelError(fmt::format("the images differ in size: {}x{} and {}x{}", first.width, first.height,
                                    image.width, image.height));
    }
    if (image.type != job.kernel.inputs[number++] || image.bytes.size() != raster_bytes(image)) {
      throw KernelError(fmt::format("image {} is not of the type that the kernel was traced for", number));
    }
  }
}

Measured<std::vector<Output>> device_outputs(Processor& processor, const Program& program, const Job& job,
                                             const RunOptions& options) {
  check(job);
  const int width = job.images.front().width;
  const int height = job.images.front().height;
  WindowPlan plan;
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> results;
  std::vector<Output> outputs;
  for (const Raster& image : job.images) inputs.push_back(plan.take(image.bytes.size()));
  for (const Result& result : job.kernel.results) {
    outputs.push_back({result.is_summed ? Raster{} : Raster{type_of(result.value), width, height}});
    results.push_back(plan.take(raster_bytes(outputs.back().image)));
  }

  processor.load(program);
  processor.allocate(plan.bytes());
  processor.write_data({{"image_width", width}, {"image_height", height}});
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    processor.write_memory(inputs[number], job.images[number].bytes);
    processor.write_data(parameter_name("image", number), inputs[number]);
  }
  for (std::size_t number = 0; number < results.size(); ++number)
    processor.write_data(parameter_name("result", number), results[number]);
  const RunStats stats = processor.run(options);

  for (std::size_t number = 0; number < results.size(); ++number) {
    Output& output = outputs[number];
    const std::string label = parameter_name("result", number);
    if (job.kernel.results[number].is_summed) {
      output.sum =
          static_cast<std::int64_t>(std::uint64_t{processor.read_data(label, 1)} << 32 | processor.read_data(label));
    } else {
      output.image.bytes = read_records<std::uint8_t>(processor, results[number], raster_bytes(output.image));
    }
  }
  return {std::move(outputs), stats};
}

}  // namespace twistor::kernel
