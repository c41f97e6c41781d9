#include "orrery/io/socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace orrery {
namespace {

address address_from(decltype(::getsockname) ask, int descriptor, const char* what) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* native = reinterpret_cast<sockaddr*>(&storage);
  detail::checked(ask(descriptor, native, &size), what);
  return {native, size};
}

std::uint64_t inode_at(const std::string& path) noexcept {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

basic_socket& basic_socket::operator=(basic_socket&& other) noexcept {
  if (core_ != nullptr && core_ != other.core_) core_->close_or_abort();
  core_ = std::exchange(other.core_, nullptr);
  return *this;
}

basic_socket::~basic_socket() {
  if (core_ != nullptr) core_->close_or_abort();
}

const std::shared_ptr<detail::socket_core>& basic_socket::core() const {
  if (core_ != nullptr) return core_;
  throw usage_error(
      "a socket was used that has been moved from, or was never opened.\n"
      "  After std::move(socket), only its new owner has it. See lesson 13.");
}

int basic_socket::open_descriptor() const {
  if (!core()->is_open()) throw std::system_error(errc::closed);
  return core_->descriptor();
}

void basic_socket::close(std::source_location site) {
  if (core_ != nullptr) core_->close(site);
}

address basic_socket::local_address() const {
  return address_from(::getsockname, open_descriptor(), "the socket's address");
}

address basic_socket::peer_address() const {
  return address_from(::getpeername, open_descriptor(), "the peer's address");
}

void basic_socket::set_receive_buffer_size(int bytes) {
  set_option(SOL_SOCKET, SO_RCVBUF, bytes);
}

void basic_socket::set_send_buffer_size(int bytes) {
  set_option(SOL_SOCKET, SO_SNDBUF, bytes);
}

void basic_socket::set_option(int level, int name, int value) {
  detail::set_option(open_descriptor(), level, name, value);
}

int basic_socket::option(int level, int name) const {
  int value = 0;
  socklen_t size = sizeof value;
  detail::checked(::getsockopt(open_descriptor(), level, name, &value, &size),
                  "reading a socket option");
  return value;
}

namespace detail {

unique_descriptor open_socket(const address& like, int type) {
  return unique_descriptor(
      checked(::socket(like.native()->sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
              "opening a socket"));
}

void set_option(int descriptor, int level, int name, int value) {
  checked(::setsockopt(descriptor, level, name, &value, sizeof value), "setting a socket option");
}

bound_core::bound_core(object_kind kind, unique_descriptor unbound, const address& where,
                       std::source_location site)
    : socket_core(kind, std::move(unbound), site) {
  if (::bind(descriptor(), where.native(), where.native_size()) != 0) {
    const std::error_code error = last_error();
    throw std::system_error(error, fmt::format("binding to {}", where));
  }
  if (where.kind() == address::family::local && where.host().front() != '\0') {
    path_ = std::filesystem::absolute(where.host());
    inode_ = inode_at(path_);
  }
  enlist();
}

bound_core::~bound_core() {
  retire();
}

// The path may be another socket's by now.
void bound_core::on_close() noexcept {
  if (inode_ != 0 && inode_at(path_) == inode_) ::unlink(path_.c_str());
}

}  // namespace detail
}  // namespace orrery
