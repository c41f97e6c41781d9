#include "attach/processes.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "orrery/trace/wire.hpp"
#include "replay/names.hpp"

namespace orrery::attach {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(pid_t id) {
  return fmt::format("/proc/{}", id);
}

// Empty if there is none, or if `error` is set.
fs::path find_door(pid_t id, std::error_code& error) {
  for (fs::directory_iterator at(folder_of(id) / "fd", error); at != fs::directory_iterator();
       at.increment(error)) {
    std::error_code unreadable;
    const std::string target = fs::read_symlink(at->path(), unreadable);
    if (unreadable == std::errc::permission_denied) {
      error = unreadable;
      break;
    }
    if (target.find(trace::wire::door_name) != std::string::npos &&
        fs::is_socket(at->path(), unreadable)) {
      return at->path();
    }
  }
  return {};
}

// The process may be gone by now, and then this is empty.
std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::string user_of(pid_t id) {
  struct stat status{};
  if (::stat(folder_of(id).c_str(), &status) != 0) return {};
  const passwd* entry = ::getpwuid(status.st_uid);
  return entry != nullptr ? replay::printable(entry->pw_name) : std::to_string(status.st_uid);
}

std::string why_no_door(pid_t id, std::error_code error) {
  if (error == std::errc::no_such_file_or_directory) return "there is no such process";
  if (error == std::errc::permission_denied) {
    return fmt::format(
        "permission denied. It runs as {}, and only its own user and root may attach: those who "
        "could debug it",
        user_of(id));
  }
  if (error) return error.message();
  return fmt::format(
      "{} is not listening. It does not use Orrery, has not yet called run(), or has "
      "ORRERY_LIVE=off. `orrery ps` lists those that are",
      name_of_process(id));
}

}  // namespace

std::vector<live_process> list_processes() {
  std::vector<live_process> found;
  std::error_code error;
  for (fs::directory_iterator at("/proc", error); at != fs::directory_iterator();
       at.increment(error)) {
    const auto id = static_cast<pid_t>(std::strtol(at->path().filename().c_str(), nullptr, 10));
    if (id <= 0 || !is_listening(id)) continue;
    std::string command = first_line(at->path() / "cmdline");
    if (command.ends_with('\0')) command.pop_back();
    std::ranges::replace(command, '\0', ' ');
    found.push_back({id, user_of(id), name_of_process(id), replay::printable(command)});
  }
  std::ranges::sort(found, {}, &live_process::id);
  return found;
}

bool is_listening(pid_t id) {
  std::error_code not_ours;
  return !find_door(id, not_ours).empty();
}

std::string name_of_process(pid_t id) {
  return replay::printable(first_line(folder_of(id) / "comm"));
}

int connect_to(pid_t id) {
  std::error_code error;
  const fs::path door = find_door(id, error);
  if (door.empty()) fail_to_attach(id, why_no_door(id, error));

  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  door.native().copy(address.sun_path, sizeof address.sun_path - 1);
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  ucred peer{};
  socklen_t size = sizeof peer;
  std::string cause;
  if (socket < 0 ||
      ::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    cause = std::generic_category().message(errno);
  } else if (peer.pid != id) {
    cause = fmt::format("its socket is served by another process, {}", peer.pid);
  } else if (peer.uid != ::geteuid() && ::geteuid() != 0) {
    cause = "its socket is served by another user";
  } else {
    return socket;
  }
  ::close(socket);
  fail_to_attach(id, cause);
}

void fail_to_attach(pid_t id, std::string_view cause) {
  throw std::runtime_error(fmt::format("can't attach to process {}: {}.", id, cause));
}

}  // namespace orrery::attach
