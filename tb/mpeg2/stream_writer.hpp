// Writes streams of random but lawful syntax, for what no encoder at hand makes. They show noise, in which any wrong
// prediction stands out.
#pragma once

#include <string>
#include <string_view>

namespace twistor::test {

struct Recipe {
  // A word for each frame, in coded order: the type of a frame picture, or the types of two field pictures.
  std::string_view frames;
  int columns = 5;
  int rows = 6;
  unsigned seed = 1;
  bool is_mpeg1 = false;
  bool top_field_first = true;
  bool has_concealment_vectors = false;
};

std::string write_stream(const Recipe& recipe);

}  // namespace twistor::test
