// The Unix socket that viewers connect to.
//
// Its file is removed as soon as it is made, and the process keeps only a descriptor of it. A
// viewer connects to /proc/PID/fd/N. That path needs no agreed folder and crosses every namespace,
// the kernel opens it only to those who may debug the process, and nothing is left behind by a
// crash.
#pragma once

namespace orrery::trace {

struct door {
  int socket = -1;  // listening, and not blocking
  int file = -1;
};

// Throws std::system_error.
door open_door();

// Whether the other end of a connection is this process's own user, or root.
bool is_from_own_user_or_root(int connection);

}  // namespace orrery::trace
