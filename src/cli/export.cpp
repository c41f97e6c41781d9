// `orrery export`: a trace for other tools.
#include "replay/export.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace orrery::cli {

int export_trace(const export_options& options) {
  const auto run = replay::recording::open(options.trace);
  const std::string name = options.output.empty() ? "the output" : options.output;
  const auto refuse = [&name] {
    throw std::system_error(errno, std::generic_category(), "can't write " + name);
  };

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(nullptr, std::fclose);
  if (!options.output.empty()) {
    if (is_trace(options.output))
      throw std::runtime_error(name + " is a trace, which would be lost. Give -o another name.");
    // It holds all that the trace does, so it is as private.
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor >= 0) file.reset(fdopen(descriptor, "w"));
    if (!file) refuse();
    if (std::filesystem::is_regular_file(name) && fchmod(descriptor, 0600) != 0) refuse();
  }
  std::FILE* const out = file ? file.get() : stdout;
  const auto write = [&](std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), out) != text.size()) refuse();
  };
  if (options.perfetto) {
    export_perfetto(run, write);
  } else {
    export_json_lines(run, write);
  }
  if (file && std::fclose(file.release()) != 0) refuse();
  if (const auto caveat = run.caveat(); !caveat.empty()) remark(caveat);
  return 0;
}

}  // namespace orrery::cli
