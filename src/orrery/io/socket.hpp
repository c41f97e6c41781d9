// What can be done with a socket of any kind, without waiting.
#pragma once

#include <memory>
#include <source_location>
#include <string_view>

#include "orrery/io/address.hpp"
#include "orrery/io/socket_core.hpp"

namespace orrery {

// The one owner of a socket, which it closes when it is destroyed. It belongs to one scheduler
// while an operation on it is active, and can be handed to another when none is.
class basic_socket {
 public:
  [[nodiscard]] bool is_open() const noexcept { return core_ != nullptr && core_->is_open(); }

  // Its pending operations end with errc::closed, and so do later ones.
  void close(std::source_location site = std::source_location::current());

  // The same, but the descriptor stays open, and is the caller's.
  [[nodiscard]] unique_descriptor release(
      std::source_location site = std::source_location::current()) {
    return core()->close(site);
  }

  // What the trace and messages call it, instead of the line where it was made.
  void set_name(std::string_view name) { core()->set_name(name); }

  // These throw std::system_error.
  [[nodiscard]] address local_address() const;
  [[nodiscard]] address peer_address() const;
  void set_receive_buffer_size(int bytes);
  void set_send_buffer_size(int bytes);
  void set_option(int level, int name, int value);
  [[nodiscard]] int option(int level, int name) const;

  // It is non-blocking, and stays ours. -1 once it is closed.
  [[nodiscard]] int native_handle() const noexcept { return is_open() ? core_->descriptor() : -1; }

 protected:
  basic_socket() = default;
  explicit basic_socket(std::shared_ptr<detail::socket_core> core) noexcept
      : core_(std::move(core)) {}
  basic_socket(basic_socket&&) noexcept = default;
  basic_socket& operator=(basic_socket&& other) noexcept;
  ~basic_socket();

  // Throws usage_error if it has been moved from, or was never opened.
  [[nodiscard]] const std::shared_ptr<detail::socket_core>& core() const;
  [[nodiscard]] int open_descriptor() const;

 private:
  std::shared_ptr<detail::socket_core> core_;
};

namespace detail {

// Non-blocking, and close-on-exec. Both throw std::system_error.
unique_descriptor open_socket(const address& like, int type);
void set_option(int descriptor, int level, int name, int value);

// A socket that has an address of its own. A Unix socket's file is removed when it is closed.
class bound_core final : public socket_core {
 public:
  bound_core(object_kind kind, unique_descriptor unbound, const address& where,
             std::source_location site);
  ~bound_core();

 private:
  void on_close() noexcept override;

  std::string path_;
  std::uint64_t inode_ = 0;
};

}  // namespace detail
}  // namespace orrery
