// The named buffers and data words through which a host talks to a user's own program.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "device/processor.hpp"

namespace twistor::engine {

inline constexpr std::uint32_t kMaxWindowBytes = 1U << 30;

// The data word NAME gets its address. NAME_bytes, NAME_width and NAME_height, where they exist, get its sizes.
struct Buffer {
  std::string name;
  std::vector<std::uint8_t> bytes = {};
  std::uint32_t width = 0;  // in elements; 0 for raw data
  std::uint32_t height = 0;
  bool is_output = false;
};

struct Words {
  std::string label;
  std::vector<std::uint32_t> values;
};

struct Request {
  std::vector<Buffer> buffers = {};
  std::vector<Words> settings = {};  // written before the run
  std::vector<Words> readings = {};  // read after it; only the number of values matters
};

struct Reply {
  std::map<std::string, std::vector<std::uint8_t>> buffers;  // the outputs
  std::vector<Words> readings;
};

// Throws UsageError for a name that the program lacks, and for sizes that do not fit.
void check_request(const Program& program, const Request& request);

// Loads and runs the program, for a request that has been checked.
Measured<Reply> perform(Processor& processor, const Program& program, const Request& request,
                        const RunOptions& options);

// For messages: the buffer and element at a byte of the window, and the reading at a byte of data memory.
std::string describe_window_byte(const Request& request, std::uint32_t offset);
std::string describe_data_byte(const Program& program, const Request& request, std::uint32_t address);

}  // namespace twistor::engine
