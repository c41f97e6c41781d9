// The file that a recording goes to. It hands each thread a stretch of itself, mapped into memory.
//
// What is written to a shared mapping is the kernel's from that instant, so it reaches the disk
// however the process dies, with no signal handler and no flush.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "orrery/trace/vocabulary.hpp"

namespace orrery::trace {

class trace_file {
 public:
  struct stretch {
    std::span<char> mapping;
    std::uint64_t offset = 0;  // of the mapping in the file
    std::size_t skip = 0;      // bytes at its front that the file's header has
  };

  // Throws std::runtime_error, and leaves the file as it was, if it is in use or is not a trace.
  trace_file(std::string path, std::uint64_t size_limit);
  trace_file(const trace_file&) = delete;
  trace_file& operator=(const trace_file&) = delete;
  ~trace_file();

  // A stretch with at least this much room, or why there will be no more.
  std::variant<stretch, ending> extend(std::size_t room);

  // Unmaps a stretch, and gives back what it did not use if it is the file's last.
  void release(const stretch& done, std::size_t used);

  // Replaces all that is in it. Throws std::runtime_error.
  void fill_with(std::string_view trace) const;

  // Hands out nothing more, and lets others use the file.
  void close();

  // A forked child shares the lock through its copy of the descriptor, and must let go of it.
  void disown_in_child() const noexcept;

 private:
  void claim();
  ending give_up(ending why, const std::string& reason);

  std::string path_;
  std::uint64_t size_limit_;
  int descriptor_ = -1;
  std::mutex mutex_;
  std::uint64_t size_ = 0;
  bool closed_ = false;
};

}  // namespace orrery::trace
