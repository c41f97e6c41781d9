#include "host/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <string_view>
#include <system_error>

#include "host/files.hpp"

namespace orrery::host {
namespace {

std::FILE* open_capture(const command& to_run) {
  if (!to_run.capture) return nullptr;
  std::FILE* file = std::tmpfile();
  if (file == nullptr) {
    throw std::system_error(errno, std::generic_category(), "can't make a temporary file");
  }
  fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
  return file;
}

// Opens the file anew, because the program shares this descriptor's position.
std::string read_capture(std::FILE* file) {
  return file != nullptr ? read_file("/proc/self/fd/" + std::to_string(fileno(file))) : "";
}

std::vector<std::string> environment_of(const command& to_run) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const std::string name(entry.substr(0, entry.find('=')));
    if (!to_run.environment.contains(name)) entries.emplace_back(entry);
  }
  for (const auto& [name, value] : to_run.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

process::process(const command& to_run)
    : output_(open_capture(to_run), std::fclose), errors_(open_capture(to_run), std::fclose) {
  auto arguments = to_run.arguments;
  auto environment = environment_of(to_run);
  const auto& program = arguments.at(0);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (to_run.capture) {
    posix_spawn_file_actions_adddup2(&actions, fileno(output_.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors_.get()), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (!to_run.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, to_run.folder.c_str());
  const int error =
      posix_spawnp(&id_, program.c_str(), &actions, nullptr, null_terminated(arguments).data(),
                   null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "can't run " + program);
}

process::~process() {
  send_signal(SIGTERM);
  reap(0);
}

exit_status process::wait() {
  reap(0);
  if (!exit_) throw std::system_error(errno, std::generic_category(), "can't wait for a program");
  return *exit_;
}

std::optional<exit_status> process::poll() {
  reap(WNOHANG);
  return exit_;
}

std::optional<exit_status> process::wait_for(std::chrono::milliseconds limit) {
  if (exit_) return exit_;
  pollfd ended{static_cast<int>(syscall(SYS_pidfd_open, id_, 0)), POLLIN, 0};
  if (ended.fd < 0)
    throw std::system_error(errno, std::generic_category(), "can't wait for a program");
  ::poll(&ended, 1, static_cast<int>(std::min<std::int64_t>(limit.count(), INT_MAX)));
  close(ended.fd);
  return poll();
}

void process::send_signal(int signal) const {
  // Once the program has been waited for, its id may be another's.
  if (!exit_) kill(id_, signal);
}

std::string process::output() const {
  return read_capture(output_.get());
}

std::string process::errors() const {
  return read_capture(errors_.get());
}

void process::reap(int options) noexcept {
  int how = 0;
  if (exit_ || TEMP_FAILURE_RETRY(waitpid(id_, &how, options)) != id_) return;
  exit_ = WIFSIGNALED(how) ? exit_status{.signal = WTERMSIG(how)}
                           : exit_status{.status = WEXITSTATUS(how)};
}

void on_interruption(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace orrery::host
