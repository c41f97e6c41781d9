// A failure that has more to say than its code does: which host, or what is wrong with a
// certificate.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <system_error>

namespace orrery::detail {

class io_error final : public std::system_error {
 public:
  io_error(std::error_code code, const std::string& message) : system_error(code), text_(message) {}

  // All of it: a std::system_error would add the code's own words at the end.
  [[nodiscard]] const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // a string that can be copied without throwing
};

inline std::exception_ptr failure(std::error_code code, const std::string& message) {
  return std::make_exception_ptr(io_error(code, message));
}

}  // namespace orrery::detail
