// A file descriptor with one owner, and the errors of the system calls that make one.
#pragma once

#include <cerrno>
#include <system_error>
#include <utility>

namespace orrery {

// Closes its descriptor when it is destroyed.
class unique_descriptor {
 public:
  unique_descriptor() = default;
  explicit unique_descriptor(int owned) noexcept : number_(owned) {}
  unique_descriptor(unique_descriptor&& other) noexcept : number_(other.release()) {}
  unique_descriptor& operator=(unique_descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~unique_descriptor();

  explicit operator bool() const noexcept { return number_ >= 0; }
  [[nodiscard]] int get() const noexcept { return number_; }
  [[nodiscard]] int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

namespace detail {

inline std::error_code last_error() noexcept {
  return {errno, std::system_category()};
}

// Passes on the result of a system call, or throws if that says it failed.
inline int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(last_error(), what);
  return result;
}

}  // namespace detail
}  // namespace orrery
