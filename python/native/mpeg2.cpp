// MPEG-2 video, a frame at a time.
#include "programs/mpeg2/mpeg2.hpp"

#include "native.hpp"
#include "programs/mpeg2/unpacker.hpp"

namespace twistor::python {
namespace {

using mpeg2::Frame;

// Its reference frames stay on the session's device, so every call must be on that one.
class Video {
 public:
  Video(Session& session, InputStream input, std::size_t video, bool makes_rgb)
      : input_(std::move(input)),
        unpacker_(input_, video),
        frames_([this] { return unpacker_.read(); },
                session.is_golden() ? mpeg2::golden_decoder(makes_rgb) : mpeg2::device_decoder(session, makes_rgb)) {}

  // The session's count goes on from the video's last frame.
  std::optional<Frame> next(Session& session) {
    session.spent = spent_;
    std::optional<Frame> frame = frames_.next();
    if (frame) unpacker_.override_shape(frame->sequence);
    spent_ = session.spent;
    return frame;
  }

  [[nodiscard]] auto counts() const { return counts_of(frames_.losses()); }
  [[nodiscard]] std::vector<std::string> losses() const { return describe(frames_.losses()); }
  [[nodiscard]] std::size_t videos() const { return unpacker_.videos(); }

 private:
  InputStream input_;
  mpeg2::Unpacker unpacker_;
  std::optional<RunStats> spent_;
  mpeg2::FrameReader frames_;
};

// `source` is a file's name, or else its content.
std::unique_ptr<Video> open_video(Call& call, const std::string& source, bool is_name, std::size_t video,
                                  bool makes_rgb) {
  return call.run([&](Session& session) {
    return std::make_unique<Video>(session, is_name ? InputStream(source) : InputStream::of_bytes(source), video,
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
  py::class_<Video>(module, "Video")
      .def("counts", &Video::counts)
      .def("losses", &Video::losses)
      .def("videos", &Video::videos);
  module.def("open_video", open_video).def("next_frame", [](Call& call, Video& video) {
    return call.run([&](Session& session) { return video.next(session); });
  });
}

}  // namespace twistor::python
