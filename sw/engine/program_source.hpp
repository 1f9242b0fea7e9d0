// A user's own program, from source or from an image.
#pragma once

#include <filesystem>

#include "assembler/assembler.hpp"

namespace twistor::engine {

struct LoadedProgram {
  Program program;
  AssemblyReport report;  // an image has no listing, and is its only file
  bool from_source = false;
};

// Reads an image or assembles a source, told apart by content. "-" is standard input.
LoadedProgram load_program(const std::filesystem::path& path, const AssemblerOptions& options);

// For an image that is the same on any machine: names each file from the include folder, or the folder of `path`, in
// which it was found.
Program with_portable_names(Program program, const std::filesystem::path& path, const AssemblerOptions& options);

}  // namespace twistor::engine
