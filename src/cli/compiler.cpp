#include "cli/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "cli/build_settings.hpp"
#include "cli/diagnostics.hpp"
#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "host/files.hpp"
#include "host/foreground.hpp"
#include "host/installation.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

fs::path include_folder() {
  return host::installation_prefix() / "include";
}

words compiler_command(const words& rest) {
  words command = {build_settings::compiler, "-I", include_folder()};
  std::ranges::copy(build_settings::compile_flags, std::back_inserter(command));
  // Whatever the library chose: a lesson compiles faster unoptimised, and a student's assert works.
  command.insert(command.end(), {"-O0", "-UNDEBUG", "-U_FORTIFY_SOURCE", "-Wall", "-Wno-error",
                                 "-Werror=return-type", "-fdiagnostics-color=never"});
  command.insert(command.end(), rest.begin(), rest.end());
  return command;
}

compiler_result invoke(const words& command, bool verbose) {
  if (verbose) remark(fmt::format("{}", fmt::join(command, " ")));
  // The messages are read by their English words.
  host::foreground_process compiler(
      {.arguments = command, .environment = {{"LC_ALL", "C"}}, .capture = true});
  const bool succeeded = compiler->wait().succeeded();
  if (host::foreground_process::interruption() != 0) throw std::runtime_error("interrupted");
  return {succeeded, compiler->errors()};
}

// Changes with the compiler, its flags and each of the library's headers.
std::string header_fingerprint() {
  auto facts = fmt::format("{}", fmt::join(compiler_command({}), " "));
  const auto add = [&facts](const fs::path& file) {
    std::error_code missing;
    facts += fmt::format(" {} {}", fs::file_size(file, missing),
                         fs::last_write_time(file, missing).time_since_epoch().count());
  };
  add(build_settings::compiler);
  for (const auto& entry : fs::recursive_directory_iterator(include_folder() / "orrery")) {
    if (entry.path().extension() == ".hpp") add(entry);
  }
  return fmt::format("{:016x}", std::hash<std::string>{}(facts));
}

// Each is tens of megabytes, and every edit of the library makes a new one.
void keep_newest_headers(const fs::path& cache) {
  constexpr std::size_t kept = 3;
  std::error_code gone;  // another run may be tidying too
  std::vector<std::pair<fs::file_time_type, fs::path>> headers;
  for (const auto& entry : fs::directory_iterator(cache)) {
    if (entry.path().extension() == ".gch")
      headers.emplace_back(entry.last_write_time(gone), entry);
  }
  std::ranges::sort(headers, std::greater{});
  for (std::size_t i = kept; i < headers.size(); ++i) fs::remove(headers[i].second, gone);
}

// A precompiled header is read before the first line, so it must not change what the file means.
bool can_use_precompiled_header(const fs::path& source) {
  const auto text = host::read_file(source);
  const auto include = text.find("#include <orrery/orrery.hpp>");
  return include != std::string::npos && text.find("#define") > include;
}

// Returns the precompiled form of <orrery/orrery.hpp>, or nothing if it could not be made.
fs::path precompiled_header(const compilation& job) {
  auto header = job.cache / (header_fingerprint() + ".gch");
  if (fs::exists(header)) return header;

  const host::temporary_folder drafts(job.cache);
  words rest = {"-x", "c++-header", include_folder() / "orrery/orrery.hpp", "-o", drafts / "draft"};
  if (build_settings::is_clang) rest.emplace_back("-fpch-instantiate-templates");
  if (!invoke(compiler_command(rest), job.verbose).succeeded) return {};
  fs::rename(drafts / "draft", header);
  keep_newest_headers(job.cache);
  return header;
}

compiler_result build(const compilation& job, const fs::path& header) {
  words rest = {job.source, "-o", job.program,
                host::installation_prefix() / build_settings::library};
  std::ranges::copy(build_settings::link_flags, std::back_inserter(rest));
  // Both compilers look for NAME.gch when told to include NAME.
  if (!header.empty()) rest.insert(rest.end(), {"-include", fs::path(header).replace_extension()});
  if (job.run_compiler) return job.run_compiler(compiler_command(rest), header);
  return invoke(compiler_command(rest), job.verbose);
}

}  // namespace

compiler_result try_to_compile(const compilation& job) {
  const auto header = can_use_precompiled_header(job.source) ? precompiled_header(job) : "";
  auto result = build(job, header);
  if (!result.succeeded && !header.empty() && contains(result.messages, header.stem().string())) {
    // The compiler refuses the header, as it does when a system header has been upgraded since.
    fs::remove(header);
    result = build(job, {});
  }
  return result;
}

void compile(const compilation& job) {
  const auto result = try_to_compile(job);
  fmt::print(stderr, "{}",
             job.verbose ? result.messages : plain_diagnostics(result.messages, result.succeeded));
  if (!result.succeeded) {
    throw std::runtime_error(
        fmt::format("{} did not compile.{}", shown(job.source),
                    job.verbose ? "" : " Add --verbose for all that the compiler said."));
  }
}

}  // namespace orrery::cli
