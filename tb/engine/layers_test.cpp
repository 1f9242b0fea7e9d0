// The dependencies between the folders of sw/, and sim/, run one way.

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

namespace fs = std::filesystem;

using Folders = std::set<std::string>;

std::map<std::string, Folders> included_folders() {
  const fs::path root = source_dir();
  std::map<std::string, Folders> uses;
  const auto read_folder = [&](const fs::path& folder) {
    const std::string name = folder.filename();
    uses[name];
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("#include \"")) continue;
        const fs::path header = line.substr(10, line.find('"', 10) - 10);
        if (fs::exists(root / "sw" / header)) uses[name].insert(*header.begin());
        if (fs::exists(root / "sim" / header)) uses[name].insert("sim");
      }
    }
    uses[name].erase(name);
  };
  read_folder(root / "sim");
  for (const auto& entry : fs::directory_iterator(root / "sw")) {
    if (entry.is_directory()) read_folder(entry.path());
  }
  return uses;
}

TEST_CASE("no folders include each other, even by way of others") {
  std::map<std::string, Folders> left = included_folders();
  REQUIRE(left.at("iss").contains("isa"));
  const auto is_at_bottom = [&](const auto& entry) {
    return std::ranges::none_of(entry.second, [&](const std::string& used) { return left.contains(used); });
  };
  for (auto bottom = std::ranges::find_if(left, is_at_bottom); bottom != left.end();) {
    left.erase(bottom);
    bottom = std::ranges::find_if(left, is_at_bottom);
  }
  Folders in_or_above_a_cycle;
  for (const auto& entry : left) in_or_above_a_cycle.insert(entry.first);
  CAPTURE(in_or_above_a_cycle);
  CHECK(in_or_above_a_cycle.empty());
}

TEST_CASE("the devices are reached through sw/engine alone, and nothing reaches into the command") {
  std::map<std::string, Folders> users;
  for (const auto& [folder, used] : included_folders()) {
    for (const std::string& each : used) users[each].insert(folder);
  }
  CHECK(users["sim"] == Folders{"engine"});
  CHECK(users["board"] == Folders{"engine"});
  CHECK(users["iss"] == Folders{"engine", "sim"});
  CHECK(users["cli"].empty());
}

}  // namespace
}  // namespace twistor::test
