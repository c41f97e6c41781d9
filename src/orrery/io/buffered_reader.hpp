// buffered_reader: lines and other delimited pieces of a stream, none longer than a limit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "orrery/io/stream.hpp"

namespace orrery {

// It reads ahead, so once it is in use, do all the stream's reading through it. What it has read
// stays with it until a piece is whole: a read_line that is cancelled or times out loses nothing.
// The stream's handle must outlive it, and it must outlive its operations.
class buffered_reader {
 public:
  class [[nodiscard("a read does nothing until you co_await it")]] piece_operation final
      : public transport_operation<bool> {
   public:
    piece_operation(buffered_reader& reader, std::string& piece, std::string delimiter,
                    bool is_line);

    [[nodiscard]] const char* label() const noexcept override {
      return is_line_ ? "read_line" : "read_until";
    }

   private:
    void advance() override;
    bool deliver();

    buffered_reader* reader_;
    std::string* piece_;
    std::string delimiter_;
    std::size_t searched_ = 0;
    bool is_line_;
  };

  class [[nodiscard("a read does nothing until you co_await it")]] bytes_operation final
      : public transport_operation<std::size_t> {
   public:
    bytes_operation(buffered_reader& reader, mutable_bytes room, detail::extent extent)
        : operation(*reader.source_), reader_(&reader), room_(room), extent_(extent) {}

    [[nodiscard]] const char* label() const noexcept override {
      return extent_ == detail::extent::all ? "read_exactly" : "read_some";
    }
    [[nodiscard]] std::size_t transferred() const noexcept { return transferred_; }

   private:
    void advance() override;

    buffered_reader* reader_;
    mutable_bytes room_;
    std::size_t transferred_ = 0;
    detail::extent extent_;
  };

  static constexpr std::size_t default_limit = std::size_t{64} * 1024;

  explicit buffered_reader(stream& source, std::size_t limit = default_limit) noexcept
      : source_(&source), limit_(limit) {}
  buffered_reader(const buffered_reader&) = delete;
  buffered_reader& operator=(const buffered_reader&) = delete;

  // Each puts the next piece in `piece`, without its delimiter, and gives true; or gives false at
  // the end of the stream. A piece longer than the limit is errc::too_long. One that the end cuts
  // off is errc::truncated, and stays in buffered(). A line ends with "\n" or "\r\n".
  piece_operation read_line(std::string& piece) { return {*this, piece, "\n", true}; }
  piece_operation read_until(std::string delimiter, std::string& piece) {
    return {*this, piece, std::move(delimiter), false};
  }

  // As a stream's receive and receive_exactly, beginning with what has been read ahead.
  bytes_operation read_some(mutable_bytes room) { return {*this, room, detail::extent::some}; }
  bytes_operation read_exactly(mutable_bytes room) { return {*this, room, detail::extent::all}; }

  [[nodiscard]] std::string_view buffered() const noexcept {
    return std::string_view(storage_).substr(begin_, end_ - begin_);
  }

 private:
  void check_generation(const detail::stream_core& core);
  mutable_bytes make_room();

  stream* source_;
  std::size_t limit_;
  std::string storage_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t generation_ = 0;  // the stream's, when the bytes in storage_ were read
};

}  // namespace orrery
