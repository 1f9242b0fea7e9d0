// MPEG-2 video, a frame at a time.
#include "programs/mpeg2/mpeg2.hpp"

#include "native.hpp"
#include "programs/mpeg2/unpacker.hpp"

namespace twistor::python {
namespace {

using engine::Engine;
using mpeg2::Frame;

// Keeps its device, and so the reference frames, from one call to the next.
class Video {
 public:
  Video(const Engine& engine, InputStream input, std::size_t video, bool makes_rgb)
      : input_(std::move(input)),
        unpacker_(input_, video),
        frames_([this] { return unpacker_.read(); }, decoder_on(engine, makes_rgb)) {}

  std::optional<Frame> next(const Engine& engine, Stats& stats) {
    options_ = engine.run_options();
    std::optional<Frame> frame = frames_.next();
    if (frame) unpacker_.override_shape(frame->sequence);
    for (const auto& count : counts_of(frames_.losses())) stats.facts.emplace_back(count);
    if (device_) stats.run = total_;
    return frame;
  }

  [[nodiscard]] std::vector<std::string> losses() const { return describe(frames_.losses()); }
  [[nodiscard]] std::size_t videos() const { return unpacker_.videos(); }

 private:
  mpeg2::PictureDecoder decoder_on(const Engine& engine, bool makes_rgb) {
    if (engine.is("golden")) return mpeg2::golden_decoder(makes_rgb);
    const Program program = builtin_program("mpeg2");
    device_ = engine.make_device(program);
    return mpeg2::device_decoder(processor_.emplace(*device_), program, makes_rgb, options_, total_);
  }

  InputStream input_;
  mpeg2::Unpacker unpacker_;
  std::unique_ptr<Device> device_;
  std::optional<Processor> processor_;
  RunOptions options_;
  RunStats total_;
  mpeg2::FrameReader frames_;
};

// `source` is a file's name, or else its content.
std::unique_ptr<Video> open_video(Call& call, const std::string& source, bool is_name, std::size_t video,
                                  bool makes_rgb) {
  return call.run([&](const Engine& engine, Stats& /*stats*/) {
    return std::make_unique<Video>(engine, is_name ? InputStream(source) : InputStream::of_bytes(source), video,
                                   makes_rgb);
  });
}

}  // namespace

void bind_mpeg2(py::module_& module) {
  py::class_<mpeg2::Sequence>(module, "Sequence")
      .def_readonly("width", &mpeg2::Sequence::width)
      .def_readonly("height", &mpeg2::Sequence::height)
      .def_readonly("frame_rate", &mpeg2::Sequence::frame_rate)
      .def_readonly("pixel_aspect", &mpeg2::Sequence::pixel_aspect);
  py::class_<Frame>(module, "Frame")
      .def_readonly("sequence", &Frame::sequence)
      .def_readonly("interlacing", &Frame::interlacing)
      .def_readonly("shown_fields", &Frame::shown_fields)
      .def("plane", mpeg2::to_plane)
      .def("rgb", [](const Frame& frame) {
        return to_array(to_canvas(frame).samples()).reshape({frame.sequence.height, frame.sequence.width, 3});
      });
  py::class_<Video>(module, "Video").def("losses", &Video::losses).def("videos", &Video::videos);
  module.def("open_video", open_video).def("next_frame", [](Call& call, Video& video) {
    return call.run([&](const Engine& engine, Stats& stats) { return video.next(engine, stats); });
  });
}

}  // namespace twistor::python
