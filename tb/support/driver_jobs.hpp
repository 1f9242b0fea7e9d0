// SIFT as a C host runs it, through the driver and without a session.
#pragma once

#include <vector>

#include "device/processor.hpp"
#include "programs/sift/sift.hpp"

namespace twistor::test {

template <typename Record>
void write_records(Processor& processor, std::uint32_t address, const std::vector<Record>& records) {
  processor.write_memory(address,
                         {reinterpret_cast<const std::uint8_t*>(records.data()), sizeof(Record) * records.size()});
}

template <typename Record>
std::vector<Record> read_records(Processor& processor, std::uint32_t address, std::size_t count) {
  std::vector<Record> records(count);
  processor.read_memory(address, {reinterpret_cast<std::uint8_t*>(records.data()), sizeof(Record) * count});
  return records;
}

twistor_sift_job sift_job_for(const Image& image, const sift::Options& options);
void submit_sift(Processor& processor, twistor_sift_job& job, const Image& image);
twistor_sift_summary read_summary(Processor& processor, const twistor_sift_job& job);
std::vector<sift::Feature> read_features(Processor& processor, const twistor_sift_job& job, std::uint32_t count);

}  // namespace twistor::test
