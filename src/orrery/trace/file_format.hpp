// The layout of a .orr file: a header, then chunks of events. Numbers are little-endian.
//
// Each thread fills chunks of its own, so writing an event takes no lock. A chunk is checksummed
// when it is full. Until then its `length` is brought up to date after every event, which is why a
// trace can be read up to the instant of a crash.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::trace {

inline constexpr std::uint32_t format_version = 1;

// The high bit and the line ends show up a transfer that treated the file as text.
inline constexpr std::array<char, 8> file_magic = {'\x89', 'O', 'R', 'R', '\r', '\n', '\x1a', '\n'};
inline constexpr std::array<char, 4> chunk_magic = {'\xc7', 'o', 'r', 'r'};

inline constexpr std::size_t max_chunk_size = std::size_t{4} << 20U;
inline constexpr std::size_t max_source_size = std::size_t{2} << 20U;
inline constexpr std::size_t max_lesson_size = std::size_t{64} << 10U;
inline constexpr std::size_t max_text_size = 4096;
inline constexpr std::size_t max_slots = 64;

// Chunks that a tool adds after the run (source text, the exit status) belong to no thread.
inline constexpr std::uint32_t appendix_thread = 0xffffffff;

struct file_header {
  std::array<char, 8> magic = file_magic;
  std::uint32_t version = format_version;
  std::uint32_t process = 0;
};

struct chunk_header {
  std::array<char, 4> magic = chunk_magic;
  std::uint32_t thread = 0;
  std::uint32_t sequence = 0;  // counts this thread's chunks from 0, so a lost one is noticed
  std::uint32_t length = 0;    // bytes of whole events after this header
  std::uint64_t time = 0;      // nanoseconds since recording began, as of the chunk's first event
  std::uint64_t checksum = 0;  // zero while the chunk is open
};

// A teacher's notes are the appendix chunk with this sequence number. It is the first of its file,
// so that whatever is about to overwrite the file can see at a glance what would be lost.
inline constexpr std::uint32_t notes_sequence = 1;

inline bool is_notes(const chunk_header& header) {
  return header.magic == chunk_magic && header.thread == appendix_thread &&
         header.sequence == notes_sequence;
}

// Covers the events and the header's other fields, and is never zero.
inline std::uint64_t checksum_of(chunk_header header, std::string_view events) {
  header.checksum = 0;
  const auto seed = XXH3_64bits(&header, sizeof header);
  return XXH3_64bits_withSeed(events.data(), events.size(), seed) | 1U;
}

// Adds a finished chunk to the bytes of a file. Its length and checksum are filled in here.
inline void append_chunk(std::string& file, chunk_header header, std::string_view events) {
  header.length = static_cast<std::uint32_t>(events.size());
  header.checksum = checksum_of(header, events);
  file.append(reinterpret_cast<const char*>(&header), sizeof header).append(events);
}

}  // namespace orrery::trace
