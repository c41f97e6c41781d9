#include "learn/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "cli/build_settings.hpp"
#include "host/files.hpp"
#include "host/installation.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

constexpr std::size_t megabyte = std::size_t{1} << 20U;
constexpr int most_threads_and_processes = 256;

volatile std::sig_atomic_t interruption_flag = 0;

void append(words& command, const words& more) {
  command.insert(command.end(), more.begin(), more.end());
}

// A sanitizer reserves terabytes of addresses, so it has to keep the limit on memory itself.
bool is_sanitized() {
  return std::ranges::any_of(cli::build_settings::compile_flags,
                             [](std::string_view flag) { return flag.starts_with("-fsanitize="); });
}

std::vector<fs::path> system_folders() {
  const auto compiler = fs::weakly_canonical(cli::build_settings::compiler);
  std::vector<fs::path> folders = {
      "/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};
  if (!host::is_inside(compiler, "/usr")) folders.push_back(compiler.parent_path().parent_path());
  for (const std::string_view flag : cli::build_settings::link_flags) {
    if (flag.starts_with("-L")) folders.emplace_back(flag.substr(2));
  }
  return folders;
}

words limits_of(const confined_job& job, bool is_isolated) {
  words limits = {"prlimit", "--core=0", fmt::format("--fsize={}", job.file_megabytes * megabyte)};
  if (!is_sanitized()) limits.push_back(fmt::format("--as={}", job.megabytes * megabyte));
  // Outside a namespace of its own, this would count all of the user's processes.
  if (is_isolated) limits.push_back(fmt::format("--nproc={}", most_threads_and_processes));
  limits.emplace_back("--");
  return limits;
}

}  // namespace

isolation::isolation(const std::vector<fs::path>& secrets) {
  const auto visible = system_folders();
  for (const fs::path& folder : visible) append(mounts_, {"--ro-bind-try", folder, folder});

  std::vector<fs::path> hidden = {host::environment_variable("HOME"), host::tutorials_folder()};
  hidden.insert(hidden.end(), secrets.begin(), secrets.end());
  for (fs::path& folder : hidden) folder = fs::weakly_canonical(folder);
  std::ranges::sort(hidden, std::greater{});  // a folder after those inside it
  for (const fs::path& secret : hidden) {
    const auto shows_it = [&](const fs::path& folder) { return host::is_inside(secret, folder); };
    if (fs::is_directory(secret) && std::ranges::any_of(visible, shows_it))
      append(mounts_, {"--size", std::to_string(megabyte), "--tmpfs", secret});
  }

  const fs::path prefix = host::installation_prefix();
  std::vector<fs::path> library = {prefix / "include/orrery",
                                   prefix / cli::build_settings::library};
  for (const char* folder : cli::build_settings::library_folders) {
    if (!host::is_inside(folder, "/usr/include") && !host::is_inside(folder, "/usr/lib"))
      library.emplace_back(folder);
  }
  for (const fs::path& path : library) append(mounts_, {"--ro-bind-try", path, path});

  const auto tried = run_confined({.arguments = {"true"},
                                   .folder = "/tmp",
                                   .time_limit = std::chrono::minutes(1),
                                   .megabytes = 128},
                                  this);
  if (!tried.exit.succeeded()) {
    throw std::runtime_error(
        "submissions can't be isolated here, so none was run. Install bubblewrap, and see that it "
        "may make namespaces.\n  " +
        tried.errors + "  If you trust every one of them with your files, add --trusted.");
  }
}

words isolation::command_for(const confined_job& job) const {
  // The program can read the environment of bubblewrap too, so that starts with an empty one.
  words command = {"env", "-i", "PATH=" + host::environment_variable("PATH"), "bwrap"};
  append(command, {"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent",
                   "--new-session", "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"});
  const std::string room = std::to_string(2 * job.file_megabytes * megabyte);
  append(command, {"--size", room, "--tmpfs", "/tmp"});
  append(command, mounts_);
  append(command, {"--size", room, "--tmpfs", job.folder, "--chdir", job.folder});
  for (const fs::path& path : job.readable) append(command, {"--ro-bind", path, path});
  for (const fs::path& path : job.writable) append(command, {"--bind", path, path});
  for (const auto& [name, value] : job.environment) append(command, {"--setenv", name, value});
  append(command, {"--remount-ro", "/", "--"});
  return command;
}

confined_result run_confined(const confined_job& given, const isolation* walls) {
  if (was_interrupted()) throw interrupted();
  confined_job job = given;
  job.environment["MALLOC_ARENA_MAX"] = "1";  // or each thread would take 64 MB of the limit
  job.environment["ASAN_OPTIONS"] =
      fmt::format("detect_leaks=0:hard_rss_limit_mb={}", job.megabytes);

  host::command command{.arguments = walls != nullptr ? walls->command_for(job) : words{},
                        .environment = {{"ORRERY_TRACE_LAST", std::nullopt}},
                        .folder = job.folder,
                        .capture = true};
  append(command.arguments, limits_of(job, walls != nullptr));
  append(command.arguments, job.arguments);
  command.environment.insert(job.environment.begin(), job.environment.end());

  host::process program(command);
  confined_result result;
  result.timed_out =
      !program.wait_for(std::chrono::ceil<std::chrono::milliseconds>(job.time_limit));
  program.send_signal(SIGKILL);
  result.exit = program.wait();
  if (was_interrupted()) throw interrupted();
  // Bubblewrap reports a signal as a shell does.
  constexpr int signalled = 128;
  if (walls != nullptr && result.exit.status > signalled && result.exit.status < signalled + NSIG)
    result.exit = {.signal = result.exit.status - signalled};
  result.output = program.output();
  result.errors = program.errors();
  return result;
}

void catch_interruptions() {
  host::on_interruption([](int /*signal*/) { interruption_flag = 1; });
}

bool was_interrupted() {
  return interruption_flag != 0;
}

}  // namespace orrery::learn
