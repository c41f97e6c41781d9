#include "orrery/trace/door.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <fstream>
#include <system_error>

#include "orrery/trace/wire.hpp"

namespace orrery::trace {
namespace {

// Returns a descriptor of the socket's file, or -1.
int bind_in(const char* folder, int socket) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "{}{}{}-{}", folder,
                   wire::door_name, ::getpid(),
                   std::chrono::steady_clock::now().time_since_epoch().count());
  if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return -1;
  const int file = ::open(address.sun_path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  ::unlink(address.sun_path);
  return file;
}

bool is_in_user_namespace() {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  std::uint64_t users = 0;
  return std::ifstream("/proc/self/uid_map") >> inside >> outside >> users && users != UINT32_MAX;
}

}  // namespace

door open_door() {
  constexpr int most_waiting = 16;
  door made{.socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (made.socket >= 0 && ::fchmod(made.socket, S_IRUSR | S_IWUSR) == 0) {
    // A container may have either one and not the other.
    made.file = bind_in("/dev/shm", made.socket);
    if (made.file < 0) made.file = bind_in("/tmp", made.socket);
  }
  if (made.file >= 0 && ::listen(made.socket, most_waiting) == 0) return made;
  const int error = errno;
  ::close(made.socket);
  ::close(made.file);
  throw std::system_error(error, std::generic_category(), "no socket in /dev/shm or /tmp");
}

bool is_from_own_user_or_root(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  // From inside a user namespace, the machine's root has no number but this one. Other outsiders
  // have it too, but only root gets past the mode of the socket's file.
  constexpr uid_t outsider = 65534;
  return peer.uid == ::geteuid() || peer.uid == 0 ||
         (peer.uid == outsider && is_in_user_namespace());
}

}  // namespace orrery::trace
