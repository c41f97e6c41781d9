// Finds the running processes that a viewer can attach to, and connects to one.
//
// Each holds a descriptor of its socket's file, which has no other name. So /proc is the only list,
// and a process that dies leaves nothing in it.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace orrery::attach {

struct live_process {
  pid_t id = 0;
  std::string user;
  std::string name;
  std::string command;  // with its arguments
};

// Those that this user may attach to, in order of id. All text is printable.
std::vector<live_process> list_processes();

[[nodiscard]] bool is_listening(pid_t id);
[[nodiscard]] std::string name_of_process(pid_t id);

// Gives a socket that does not block, and whose other end is that very process.
int connect_to(pid_t id);

// Throws the std::runtime_error that every failed attach ends in.
[[noreturn]] void fail_to_attach(pid_t id, std::string_view cause);

}  // namespace orrery::attach
