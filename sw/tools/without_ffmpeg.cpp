// Stands in for FFmpeg in the command that `make sim` builds. Its status has that target build the whole command.
#include <sysexits.h>

#include <cstdlib>

#include "image/decoders.hpp"

namespace twistor {

Decoder open_video(InputStream& /*input*/, const Source& /*source*/) { std::_Exit(EX_UNAVAILABLE); }

}  // namespace twistor
