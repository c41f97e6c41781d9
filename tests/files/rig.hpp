// What the tests of files share: a scratch folder, and each way in which a request can be made.
#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/programs.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {

// As a local of a test, it has that test run on both back ends, and on both clocks: only the real
// one takes the short way through the cache, and tries to recall a request from a disk.
class file_rig {
 public:
  file_rig() {
    const int way = GENERATE(0, 1, 2, 3);
    const char* setting = way < 2 ? "on" : "off";
    chosen_.clock = way % 2 == 0 ? clock::real : clock::simulated;
    ::setenv("ORRERY_IO_URING", setting, 1);
    UNSCOPED_INFO("io_uring " << setting << (is_simulated() ? ", simulated" : ", real"));
  }
  file_rig(const file_rig&) = delete;
  file_rig& operator=(const file_rig&) = delete;
  ~file_rig() { ::unsetenv("ORRERY_IO_URING"); }

  template <class Work>
  auto run(Work&& work) const {
    return orrery::run(std::forward<Work>(work), chosen_);
  }

  [[nodiscard]] const options& chosen() const { return chosen_; }
  [[nodiscard]] bool is_simulated() const { return chosen_.clock == clock::simulated; }
  [[nodiscard]] std::filesystem::path path() const { return folder_ / "crème brûlée.txt"; }

  [[nodiscard]] file holding(std::string_view contents) const {
    return run(file::open(write_file(path(), contents), file_mode::update));
  }

 private:
  temporary_folder folder_;
  options chosen_;
};

// How many of this process's descriptors are open on that file.
inline int descriptors_on(const std::filesystem::path& path) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code gone;
    count += std::filesystem::equivalent(entry, path, gone) ? 1 : 0;
  }
  return count;
}

// A request on a pipe stays with the kernel for as long as a test likes.
struct file_pipe {
  file_pipe() {
    std::array<int, 2> ends{};
    REQUIRE(::pipe2(ends.data(), O_CLOEXEC) == 0);
    reader = file(unique_descriptor(ends[0]), "the pipe");
    writer = file(unique_descriptor(ends[1]), "the pipe");
  }

  void put(std::string_view text) const {
    REQUIRE(::write(writer.native_handle(), text.data(), text.size()) == std::ssize(text));
  }
  [[nodiscard]] int unread() const {
    int count = 0;
    ::ioctl(reader.native_handle(), FIONREAD, &count);
    return count;
  }

  file reader;
  file writer;
};

}  // namespace orrery::testing
