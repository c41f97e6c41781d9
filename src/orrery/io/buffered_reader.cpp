#include "orrery/io/buffered_reader.hpp"

#include <algorithm>

#include "orrery/io/io_error.hpp"

namespace orrery {

// Whoever can write to the plain connection could otherwise slip in a command behind "STARTTLS",
// and have it taken for one that came through TLS.
void buffered_reader::check_generation(const detail::stream_core& core) {
  if (generation_ != core.generation() && !buffered().empty()) {
    throw detail::io_error(
        errc::tls_failed,
        "the reader holds bytes that came in the clear, before the upgrade to TLS");
  }
  generation_ = core.generation();
}

// It is called only while no piece is whole, so the storage stays within twice the limit.
mutable_bytes buffered_reader::make_room() {
  constexpr std::size_t first_size = 4096;
  if (begin_ > 0) {
    std::char_traits<char>::move(storage_.data(), storage_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  if (end_ == storage_.size()) storage_.resize(std::max(first_size, 2 * end_));
  return std::span(storage_).subspan(end_);
}

buffered_reader::piece_operation::piece_operation(buffered_reader& reader, std::string& piece,
                                                  std::string delimiter, bool is_line)
    : operation(*reader.source_),
      reader_(&reader),
      piece_(&piece),
      delimiter_(std::move(delimiter)),
      is_line_(is_line) {
  if (delimiter_.empty()) throw usage_error("read_until was given an empty delimiter.");
}

void buffered_reader::piece_operation::advance() {
  if (!try_lease(trace::direction::receive)) return;
  reader_->check_generation(core());
  while (!deliver()) {
    const std::optional<std::size_t> count = try_receive(reader_->make_room());
    if (!count) return;
    if (*count == 0)
      return reader_->buffered().empty()
                 ? succeed(false)
                 : fail(errc::truncated,
                        "truncated: the peer finished with no delimiter after its last bytes");
    reader_->end_ += *count;
  }
}

// Returns whether the operation has ended.
bool buffered_reader::piece_operation::deliver() {
  const std::string_view ahead = reader_->buffered();
  const std::size_t found = ahead.find(delimiter_, searched_);
  // The start of a delimiter may be here already, and the rest of it still on its way.
  searched_ = ahead.size() - std::min(ahead.size(), delimiter_.size() - 1);
  std::string_view piece = ahead.substr(0, std::min(found, searched_));
  if (is_line_ && piece.ends_with('\r')) piece.remove_suffix(1);
  if (piece.size() > reader_->limit_) {
    fail(errc::too_long,
         fmt::format("no delimiter came within the reader's limit of {} bytes", reader_->limit_));
  } else if (found != std::string_view::npos) {
    piece_->assign(piece);
    reader_->begin_ += found + delimiter_.size();
    succeed(true);
  }
  return has_ended();
}

void buffered_reader::bytes_operation::advance() {
  if (!try_lease(trace::direction::receive)) return;
  reader_->check_generation(core());
  const std::size_t ahead = reader_->buffered().copy(
      reinterpret_cast<char*>(room_.data()) + transferred_, room_.size() - transferred_);
  reader_->begin_ += ahead;
  transferred_ += ahead;
  if (extent_ == detail::extent::all) {
    if (!try_receive_exactly(room_, transferred_)) return;
  } else if (transferred_ == 0) {
    const std::optional<std::size_t> count = try_receive(room_);
    if (!count) return;
    transferred_ = *count;
  }
  succeed(transferred_);
}

}  // namespace orrery
