#include "programs/mpeg2/stream.hpp"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "programs/mpeg2/picture_builder.hpp"

namespace twistor::mpeg2 {
namespace {

constexpr int kPictureStart = 0x00;
constexpr int kLastSlice = 0xaf;
constexpr int kSequenceStart = 0xb3;
constexpr int kExtensionStart = 0xb5;
constexpr int kSequenceEnd = 0xb7;
constexpr int kGroupStart = 0xb8;

bool are_one_frame(const PictureHeader& first, const PictureHeader& second) {
  return second.picture.is_field && second.picture.parity != first.picture.parity &&
         second.picture.is_reference() == first.picture.is_reference() && second.frame_number == first.frame_number;
}

// A header takes effect only when its extensions have had their turn: a sequence's at the next picture, and a picture's
// at its first slice.
class StreamParser {
 public:
  StreamParser(ByteSource source, Losses& losses, int largest_side)
      : units_(std::move(source)), losses_(losses), largest_side_(largest_side) {}

  std::optional<Picture> operator()() {
    while (finished_.empty()) {
      if (has_ended_) return std::nullopt;
      const std::optional<Unit> unit = units_.next();
      unit ? read_unit(unit->code, Bits(unit->bytes)) : end_stream();
    }
    Picture picture = std::move(finished_.front());
    finished_.pop_front();
    return picture;
  }

 private:
  struct FirstField {
    PictureHeader header;
    bool is_skipped = false;
  };

  void read_unit(int code, Bits bits) {
    if (code == kPictureStart) return start_picture(bits);
    if (code <= kLastSlice) return read_slice(code, bits);
    if (code == kExtensionStart) return extend_header(bits);
    if (code != kSequenceStart && code != kGroupStart && code != kSequenceEnd) return;
    end_picture();
    if (code == kSequenceStart) return start_sequence(bits);
    end_frame();
    if (code == kGroupStart) return start_group(bits);
    references_ = 0;
  }

  void end_stream() {
    has_ended_ = true;
    const bool lacks_slices = builder_ ? !builder_->reaches_end() : awaits_slices_;
    const bool lacks_field = first_field_ && !first_field_->is_skipped;
    losses_.is_cut = lacks_slices || lacks_field;
    awaits_slices_ = false;
    end_picture();
    end_frame();
    if (has_pictures_) return;
    if (losses_.skipped_pictures() == 0) throw std::runtime_error("the video has no pictures");
    throw std::runtime_error(sequence_ ? "the video has no I picture to start from"
                                       : "the video has no sequence header to start from");
  }

  void start_sequence(Bits& bits) {
    try {
      next_sequence_ = read_sequence_header(bits);
    } catch (const Damage&) {
      drop_next_sequence();
    }
  }

  void drop_next_sequence() {
    next_sequence_.reset();
    ++losses_.sequence_headers;
  }

  void adopt_next_sequence() {
    const Sequence& next = next_sequence_->sequence;
    const Sequence last = sequence_ ? sequence_->sequence : Sequence{};
    const bool has_same_size = next.width == last.width && next.height == last.height;
    const bool lost_extension = next.is_mpeg1 && !last.is_mpeg1 && has_same_size && references_ != 0;
    if (next.width == 0 || next.height == 0 || lost_extension) return drop_next_sequence();

    if (std::max(next.width, next.height) > largest_side_) {
      next_sequence_->unsupported =
          fmt::format("the pictures are {}x{}, over the limit of {} a side", next.width, next.height, largest_side_);
    }
    if (!has_pictures_ && !next_sequence_->unsupported.empty()) throw std::runtime_error(next_sequence_->unsupported);
    if (!has_same_size || !have_same_macroblocks(next, last) || !next_sequence_->unsupported.empty()) {
      end_frame();
      references_ = 0;
    }
    sequence_ = std::exchange(next_sequence_, std::nullopt);
  }

  void start_group(Bits& bits) {
    try {
      bits.read(12);  // the time code, in two parts
      bits.read(13);
      is_group_closed_ = bits.flag();
      const bool is_link_broken =
          bits.flag();  // by an edit: the frame before is not the one that the group was coded on
      if (is_link_broken) references_ = 0;
    } catch (const Damage&) {
      is_group_closed_ = false;
    }
  }

  void start_picture(Bits& bits) {
    end_picture();
    if (next_sequence_) adopt_next_sequence();
    awaits_slices_ = true;
    try {
      header_ = read_picture_header(bits);
    } catch (const Damage&) {
      header_.reset();
    }
  }

  void extend_header(Bits& bits) {
    try {
      if (next_sequence_) {
        read_extension(bits, *next_sequence_);
      } else if (awaits_slices_ && header_ && sequence_) {
        read_extension(bits, *header_, *sequence_);
      }
    } catch (const Damage&) {
      if (next_sequence_) drop_next_sequence();
      header_.reset();
    }
  }

  void read_slice(int code, Bits& bits) {
    if (std::exchange(awaits_slices_, false) || (!builder_ && !is_skipping_)) open_picture();
    if (!builder_) return;
    // One slice out of place has a damaged start code. Two in a row are of the next picture, whose header is lost.
    misplaced_slices_ = builder_->add(parse_slice(bits, code, *header_)) ? 0 : misplaced_slices_ + 1;
    if (misplaced_slices_ < 2) return;
    end_picture();
    open_picture();
  }

  // Makes the builder, or else counts why the picture is skipped.
  void open_picture() {
    is_skipping_ = true;
    misplaced_slices_ = 0;
    if (!sequence_) {
      ++losses_.leading_pictures;
    } else if (!header_ || header_->is_extended == sequence_->sequence.is_mpeg1) {
      ++losses_.headless_pictures;
    } else {
      header_->picture.sequence = sequence_->sequence;
      header_->picture.matrices = sequence_->matrices;
      is_skipping_ = !(first_field_ && are_one_frame(first_field_->header, *header_) ? join_frame() : start_frame());
      if (!is_skipping_) builder_.emplace(*header_, known_fields(header_->picture));
    }
  }

  // These two return whether the frame can be decoded.
  bool start_frame() {
    end_frame();
    Picture& picture = header_->picture;
    // In a closed group, the first B pictures look only at the I picture that is shown after them.
    const int needed = picture.is_reference() || !is_group_closed_ ? static_cast<int>(picture.kind) - 1 : 1;
    const bool is_supported = sequence_->unsupported.empty();
    const bool is_decodable = is_supported && references_ >= needed;
    if (!is_decodable) ++(is_supported ? losses_.leading_pictures : losses_.unsupported_pictures);
    if (!is_supported) losses_.unsupported = sequence_->unsupported;
    if (is_decodable && picture.is_reference()) references_ = std::min(references_ + 1, 2);
    if (picture.is_field) {
      picture.top_field_first = picture.parity == 0;
      first_field_ = {*header_, !is_decodable};
    }
    return is_decodable;
  }

  bool join_frame() {
    header_->picture.is_second_field = true;
    return !std::exchange(first_field_, std::nullopt)->is_skipped;
  }

  [[nodiscard]] PictureBuilder::KnownFields known_fields(const Picture& picture) const {
    const bool has_before = references_ == 2;
    PictureBuilder::KnownFields known{has_before, has_before, !picture.is_reference(), !picture.is_reference()};
    if (picture.is_second_field && picture.is_reference()) known.at(picture.parity == 0 ? 1 : 0) = true;
    return known;
  }

  void end_picture() {
    if (std::exchange(awaits_slices_, false)) ++losses_.headless_pictures;
    if (builder_) hand_over(*builder_);
    builder_.reset();
    header_.reset();
    is_skipping_ = false;
  }

  // Conceals the second field, if it has not come.
  void end_frame() {
    std::optional<FirstField> first = std::exchange(first_field_, std::nullopt);
    if (!first || first->is_skipped) return;
    Picture& second = first->header.picture;
    second.parity = 1 - second.parity;
    second.is_second_field = true;
    PictureBuilder builder(first->header, known_fields(second));
    hand_over(builder);
  }

  void hand_over(PictureBuilder& builder) {
    losses_.concealed_slices += builder.damaged_slices(losses_.is_cut);
    has_pictures_ = true;
    finished_.push_back(std::move(builder).finish());
  }

  UnitReader units_;
  Losses& losses_;
  int largest_side_;
  std::deque<Picture> finished_;
  bool has_pictures_ = false;
  bool has_ended_ = false;

  std::optional<SequenceHeader> next_sequence_;
  std::optional<SequenceHeader> sequence_;
  bool is_group_closed_ = false;
  int references_ = 0;                     // I and P frames that can be predicted from, with the current one
  std::optional<FirstField> first_field_;  // until the second comes

  std::optional<PictureHeader> header_;
  std::optional<PictureBuilder> builder_;
  bool awaits_slices_ = false;
  bool is_skipping_ = false;
  int misplaced_slices_ = 0;
};

}  // namespace

std::vector<std::string> describe(const Losses& losses) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view verb, std::int64_t count, std::string_view thing, const std::string& rest) {
    if (count != 0) lines.push_back(fmt::format("{} {} {}{}{}", verb, count, thing, count == 1 ? "" : "s", rest));
  };
  add("skipped", losses.leading_pictures, "leading picture", " whose reference is not in the video");
  add("skipped", losses.headless_pictures, "picture", " whose start is damaged or lost");
  add("skipped", losses.unsupported_pictures, "picture", ": " + losses.unsupported);
  add("passed over", losses.sequence_headers, "damaged sequence header", "");
  add("concealed", losses.concealed_slices, "damaged slice", "");
  if (losses.is_cut) lines.emplace_back("1 picture is cut short by the end of the video");
  return lines;
}

std::vector<std::pair<std::string, std::int64_t>> counts_of(const Losses& losses) {
  return {{"skipped_pictures", losses.skipped_pictures()},
          {"concealed_slices", losses.concealed_slices},
          {"cut_pictures", losses.is_cut ? 1 : 0}};
}

PictureSource parse_stream(ByteSource source, Losses& losses, int largest_side) {
  return StreamParser(std::move(source), losses, largest_side);
}

}  // namespace twistor::mpeg2
