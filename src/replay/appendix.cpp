#include "replay/appendix.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "orrery/trace/encoding.hpp"
#include "orrery/trace/file_format.hpp"
#include "replay/names.hpp"
#include "replay/trace_error.hpp"

namespace orrery::replay {
namespace {

template <class Event>
void write_chunk(std::ofstream& file, const Event& only) {
  std::string chunk;
  trace::append_chunk(chunk, {.thread = trace::appendix_thread}, trace::encoded(only));
  file << chunk;
}

}  // namespace

void append_to_trace(const std::string& path, const std::map<std::string, std::string>& sources,
                     trace::program_exited exit) {
  std::error_code error;
  const std::uintmax_t recorded_size = std::filesystem::file_size(path, error);
  if (!error) {
    std::ofstream file(path, std::ios::binary | std::ios::app);
    write_chunk(file, exit);
    for (const auto& [name, contents] : sources) {
      if (contents.size() <= trace::max_source_size) {
        write_chunk(file, trace::source_file{name, contents});
      }
    }
    file.close();
    if (file) return;
    error.assign(errno, std::generic_category());
    std::error_code ignored;
    std::filesystem::resize_file(path, recorded_size, ignored);
  }
  throw trace_error(fmt::format("can't add to {}: {}.", printable(path), error.message()));
}

}  // namespace orrery::replay
