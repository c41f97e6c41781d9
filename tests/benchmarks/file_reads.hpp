// Cached reads of 4 KiB, one or many at a time: with Orrery, with Asio's file, and with bare
// liburing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace bench::file_reads {

struct block {
  std::uint64_t number = 0;  // of its place in the file, so that a read can be checked
  std::array<std::byte, 4096 - sizeof(std::uint64_t)> rest{};
};

inline constexpr std::uint64_t blocks_in_file = 1024;

// Written on first use, and so in the cache.
const std::string& path();

// Hands out the places to read, scattered over the file, and counts the reads that were right.
class errands {
 public:
  explicit errands(std::uint64_t count) : left_(count) {}

  [[nodiscard]] bool has_more() const { return left_ > 0; }
  std::uint64_t next_offset() { return --left_ * 7919 % blocks_in_file * sizeof(block); }
  void check(std::uint64_t offset, const block& read, std::size_t length) {
    done_ += length == sizeof(block) && read.number == offset / sizeof(block) ? 1U : 0U;
  }
  [[nodiscard]] std::uint64_t done() const { return done_; }

 private:
  std::uint64_t left_;
  std::uint64_t done_ = 0;
};

std::uint64_t with_orrery(std::uint64_t items, std::size_t depth);
std::uint64_t with_orrery_ring_only(std::uint64_t items, std::size_t depth);
std::uint64_t with_asio(std::uint64_t items, std::size_t depth);
std::uint64_t with_liburing(std::uint64_t items, std::size_t depth);

template <auto Reads, std::size_t Depth>
std::uint64_t at_depth(std::uint64_t items) {
  return Reads(items, Depth);
}

}  // namespace bench::file_reads
