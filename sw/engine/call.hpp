// A run of a user's own program, whose arguments are named at run time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "device/session.hpp"

namespace twistor::engine {

// A name is one of the signature's. Any other is a data label, whose word gets a buffer's address; NAME_bytes,
// NAME_width and NAME_height, where they exist, then get its sizes.
struct Request {
  struct Given {
    std::string name;
    Buffer buffer;
    std::size_t width = 0;  // in elements; 0 for raw data
    std::size_t height = 0;
  };

  std::vector<Given> buffers = {};
  std::vector<std::pair<std::string, Numbers>> settings = {};
  std::vector<std::string> outputs = {};                           // buffers; one that is not given starts as zeros
  std::vector<std::pair<std::string, std::size_t>> readings = {};  // with their counts; 0 for all of a result
};

struct Answer {
  std::map<std::string, std::vector<std::uint8_t>> outputs;
  std::vector<std::vector<std::int64_t>> readings;  // a label's words are signed
};

class Call {
 public:
  // Throws UsageError for a name that the program lacks, and for what its signature forbids.
  Call(Program program, Request request);

  [[nodiscard]] const Program& program() const { return program_; }
  // A retry may enlarge it.
  [[nodiscard]] const Form& form(const std::string& buffer) const { return forms_.at(buffer); }

  // Each time from the program's own data, and the request's buffers as they were given.
  Answer perform(Session& session);

  // For messages about the last of those.
  [[nodiscard]] std::string describe_window_byte(std::uint32_t offset) const;
  [[nodiscard]] std::string describe_data_byte(std::uint32_t address) const;

 private:
  [[nodiscard]] std::uint32_t words_at(const std::string& label, std::size_t count) const;
  [[nodiscard]] bool may_be_label(const std::string& name) const;
  void add_buffer(const Request::Given& given);
  void add_value(const std::string& name, Numbers numbers);

  Program program_;     // its signature also has the labels that the request names
  bool has_signature_;  // of its own
  Request request_;
  Arguments arguments_;
  std::map<std::string, Form> forms_;
  std::map<std::uint32_t, std::string> places_;
};

}  // namespace twistor::engine
