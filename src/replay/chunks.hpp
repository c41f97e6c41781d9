// Finds the chunks of a .orr file, passing over whatever is damaged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/trace/file_format.hpp"

namespace orrery::replay {

struct chunk {
  trace::chunk_header header;
  std::string_view events;
};

struct chunked_file {
  std::uint32_t format = 0;
  std::vector<chunk> chunks;       // in file order; they point into the bytes that were split
  bool damaged = false;            // some bytes belong to no sound chunk
  bool cut = false;                // the last chunk stops short
  bool begins_with_notes = false;  // whether or not they are sound
};

// Both throw trace_error, which names the file, if it is not a trace that this version reads.
std::string read_trace_file(const std::string& path);
chunked_file split_into_chunks(std::string_view bytes, const std::string& name);

// Goes by the first bytes of a file.
bool begins_with_notes(std::string_view bytes);

}  // namespace orrery::replay
