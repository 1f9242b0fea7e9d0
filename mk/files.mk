# What sw/image and sw/files call. FFmpeg is not linked: sw/image/ffmpeg.hpp says why.
LIBRARIES += -ltiff -lwebp -lwebpdemux -lnetpbm -lexif -lzip -ldl
