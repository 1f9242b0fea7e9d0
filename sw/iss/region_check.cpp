#include "iss/region_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <memory>
#include <unordered_map>

#include "isa/source_info.hpp"

namespace twistor::iss {
namespace {

using Pes = std::bitset<std::size_t{kResultQueueDepth} * kResultQueueDepth>;  // the model's largest array

struct Touch {
  int region = 0;
  bool writes = false;
  std::uint32_t pc = 0;
  std::size_t address = 0;
  Pes pes = {};
};

class RegionCheck {
 public:
  RegionCheck(std::shared_ptr<const SourceInfo> info, const CheckedDevice& device)
      : info_(std::move(info)), device_(&device), all_(~Pes{} >> (Pes{}.size() - device.model().memories().pes)) {}

  // Now, since the word may change its own base or index.
  void find_addresses(std::uint32_t pc) {
    pending_.clear();
    const std::optional<DecodedWord> word = device_->model().run().next_word();
    if (!word) return;
    const ScalarRegisters& scalars = device_->model().run().cu().registers();
    const auto [a, b, d] = use_at(pc).regions;
    add({a, false, pc, word->array.a_address.with(scalars)}, 0);
    add({b, false, pc, word->array.b_address.with(scalars)}, word->array.b_index);
    add({d, true, pc, word->array.d_address.with(scalars)}, word->array.d_index);
  }

  // A PE whose condition fails has no use for what it reads.
  void check(std::uint32_t pc, const DecodedWord& word) {
    Pes active = all_;
    for (std::size_t pe = 0; word.array.is_predicated && !pending_.empty() && pe < device_->model().memories().pes;
         ++pe) {
      active[pe] =
          device_->defined([=](const IssDevice& model) { return model.run().array().wrote(pe); }).value_or(false);
    }
    if (use_at(pc).separates_before) touches_.clear();
    for (Touch& touch : pending_) {
      if ((touch.pes &= active).none()) continue;
      check_size(touch);
      check_others(touch);
    }
    if (use_at(pc).separates_after) touches_.clear();
  }

 private:
  [[nodiscard]] RegionUse use_at(std::uint32_t pc) const {
    return pc / kWordBytes < info_->region_uses.size() ? info_->region_uses[pc / kWordBytes] : RegionUse{};
  }

  [[nodiscard]] const Region& region_of(const Touch& touch) const {
    return info_->regions.at(static_cast<std::size_t>(touch.region));
  }

  // An undefined index belongs to a PE that has no work.
  void add(Touch touch, int index) {
    if (touch.region == 0) return;
    const Memories& memories = device_->model().memories();
    if (index == 0)
      return pending_.push_back({touch.region, touch.writes, touch.pc, memories.wrap(touch.address), all_});
    for (std::size_t pe = 0; pe < memories.pes; ++pe) {
      const auto offset = device_->defined([=](const IssDevice& model) { return model.run().array().reg(index)[pe]; });
      if (offset)
        pending_.push_back(
            {touch.region, touch.writes, touch.pc, memories.wrap(touch.address + *offset), Pes{}.set(pe)});
    }
  }

  [[nodiscard]] std::string described(const Touch& touch, const Pes& pes) const {
    std::size_t pe = 0;
    while (!pes[pe]) ++pe;
    return fmt::format("PE {} {} word {} through the region `{}`", pe, touch.writes ? "writes" : "reads", touch.address,
                       region_of(touch).name);
  }

  void check_size(const Touch& touch) const {
    const Region& region = region_of(touch);
    const int place = static_cast<int>(touch.address) - region.start;
    if (region.words == 0 || (place >= 0 && place < region.words)) return;
    throw WordError(fmt::format("{}, which has only the words {} to {}", described(touch, touch.pes), region.start,
                                region.start + region.words - 1),
                    touch.pc);
  }

  void check_others(const Touch& touch) {
    std::vector<Touch>& earlier = touches_[touch.address];
    for (const Touch& other : earlier) {
      if (other.region == touch.region || (!other.writes && !touch.writes) || (other.pes & touch.pes).none()) continue;
      throw WordError(
          fmt::format("{}, and no `.barrier` parts that from its {} through `{}`",
                      described(touch, other.pes & touch.pes), other.writes ? "write" : "read", region_of(other).name),
          touch.pc, other.pc);
    }
    const auto same = std::ranges::find_if(earlier, [&](const Touch& other) {
      return other.region == touch.region && other.writes == touch.writes && other.pc == touch.pc;
    });
    same == earlier.end() ? earlier.push_back(touch) : void(same->pes |= touch.pes);
  }

  std::shared_ptr<const SourceInfo> info_;
  const CheckedDevice* device_;
  Pes all_;
  std::vector<Touch> pending_;                                   // by the word that is running
  std::unordered_map<std::size_t, std::vector<Touch>> touches_;  // by address, since the last separation
};

}  // namespace

void check_regions(const Program& program, CheckedDevice& device) {
  if (program.source == nullptr || program.source->regions.size() == 1) return;
  const auto check = std::make_shared<RegionCheck>(program.source, device);
  device.observe({[check](std::uint32_t pc) { check->find_addresses(pc); },
                  [check](std::uint32_t pc, const DecodedWord& word) { check->check(pc, word); }});
}

}  // namespace twistor::iss
