#pragma once

#include <array>
#include <string>

#include "support/scratch.hpp"

namespace twistor::test {

// Inputs that even a simulated board is soon done with, in the folder "in". a.pgm, b.pgm and c.pgm show one scene, each
// a little further right.
class SmallJobs : public Scratch {
 public:
  static constexpr std::array kEverySubcommand{
      "sift a.pgm b.pgm c.pgm -d keys --first-octave 0",
      "find --previous a.pgm b.pgm --draw found.png --first-octave 0",
      "match a.key b.key",
      "dic a.pgm b.pgm --step 20 -o field.csv",
      "mpeg2 clip.m2v -o clip.y4m",
      "phase f0.pgm f1.pgm f2.pgm --shifts=0,2,4 -o phase.npy",
      "crop-resize a.pgm --box 3,2,30,27 --size 9x7 -o crop.npy",
      "run sobel.s --in image=f0.pgm --out edges=edges.png",
  };

  SmallJobs();

  // Runs `twistor ARGUMENTS` in two copies of that folder, and checks that the board at `port` gives the status, text
  // and files that the golden model does, or for `run` the instruction-set model. Returns the board's outcome.
  Outcome check_on_board(const std::string& arguments, const std::string& port, int status = 0) const;
};

}  // namespace twistor::test
