#include "replay/chunks.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "replay/names.hpp"
#include "replay/trace_error.hpp"

namespace orrery::replay {
namespace {

constexpr std::uintmax_t max_file_size = std::uintmax_t{4} << 30U;
constexpr std::string_view file_mark(trace::file_magic.data(), trace::file_magic.size());
constexpr std::string_view chunk_mark(trace::chunk_magic.data(), trace::chunk_magic.size());

[[noreturn]] void refuse(const std::string& name, std::string_view why) {
  throw trace_error(fmt::format("can't open {}: {}.", printable(name), why));
}

std::uint32_t check_header(std::string_view bytes, const std::string& name) {
  if (bytes.empty()) refuse(name, "the file is empty");
  if (bytes.substr(0, file_mark.size()) != file_mark.substr(0, bytes.size())) {
    refuse(name, "it is not an Orrery trace. `orrery run` and `orrery record` make one");
  }
  trace::file_header header;
  if (bytes.size() < sizeof header) refuse(name, "the trace is cut off inside its header");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version > trace::format_version) {
    refuse(name, fmt::format("it has trace format {}, and this Orrery reads up to format {}. "
                             "Open it with a newer Orrery",
                             header.version, trace::format_version));
  }
  return header.version;
}

}  // namespace

std::string read_trace_file(const std::string& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) refuse(path, error.message());
  if (std::filesystem::is_directory(status)) refuse(path, "it is a folder, not a trace");
  if (!std::filesystem::is_regular_file(status)) refuse(path, "it is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (!file || error) refuse(path, std::generic_category().message(errno));

  const auto read = [&file](std::uintmax_t count) {
    std::string bytes(static_cast<std::size_t>(count), '\0');
    file.clear();
    file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(count));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
  };
  // The header comes first, so that a film dropped on the window is turned away at once.
  check_header(read(sizeof(trace::file_header)), path);
  if (size > max_file_size) refuse(path, "a trace can be at most 4 GiB");
  return read(size);
}

bool begins_with_notes(std::string_view bytes) {
  trace::chunk_header first;
  if (bytes.size() < sizeof(trace::file_header) + sizeof first) return false;
  std::memcpy(&first, bytes.data() + sizeof(trace::file_header), sizeof first);
  return trace::is_notes(first);
}

chunked_file split_into_chunks(std::string_view bytes, const std::string& name) {
  chunked_file file;
  file.format = check_header(bytes, name);
  file.begins_with_notes = begins_with_notes(bytes);
  std::size_t wasted = 0;  // bytes hashed in vain: bounded, so that false marks can't slow us down
  bool after_open_chunk = false;
  std::string_view rest = bytes.substr(sizeof(trace::file_header));
  while (!rest.empty() && wasted <= 2 * bytes.size()) {
    // Chunks are padded with zeros. Only an open one may be followed by half of an event.
    const std::string_view padding = rest.substr(0, rest.find(chunk_mark));
    rest.remove_prefix(padding.size());
    const bool stray = padding.find_first_not_of('\0') != std::string_view::npos;
    const bool half_a_mark = rest.empty() && padding.size() < chunk_mark.size();
    if (stray && !after_open_chunk) (half_a_mark ? file.cut : file.damaged) = true;

    trace::chunk_header header;
    if (rest.size() < sizeof header) {
      file.cut = file.cut || !rest.empty();
      break;
    }
    std::memcpy(&header, rest.data(), sizeof header);
    const std::string_view events = rest.substr(sizeof header, header.length);
    bool sound = header.length <= trace::max_chunk_size;
    if (sound && events.size() < header.length) {
      // With another chunk behind it, this is a damaged length and not the end of a cut file.
      sound = events.find(chunk_mark) == std::string_view::npos;
      file.cut = sound;
    } else if (sound && header.checksum != 0) {
      sound = header.checksum == trace::checksum_of(header, events);
      wasted += sound ? 0 : events.size();
    }
    if (sound) file.chunks.push_back({header, events});
    file.damaged = file.damaged || !sound;
    after_open_chunk = header.checksum == 0;
    rest.remove_prefix(sound ? sizeof header + events.size() : chunk_mark.size());
  }
  return file;
}

}  // namespace orrery::replay
