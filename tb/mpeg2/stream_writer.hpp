// Writes streams of random but lawful syntax, for what no encoder at hand makes. They show noise, in which any wrong
// prediction stands out.
#pragma once

#include <array>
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
  bool is_422 = false;  // its pictures also load quantiser matrices at random
  bool is_progressive = false;
  int aspect_code = 1;
  int rate_code = 3;
  std::array<int, 2> window{};      // the display's size, if the stream is to name one
  std::string_view shown_fields{};  // a digit for each frame of film, in coded order
};

std::string write_stream(const Recipe& recipe);

}  // namespace twistor::test
