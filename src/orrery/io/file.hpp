// file: reads and writes at given offsets, any number at once, that never block the scheduler.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <source_location>
#include <utility>

#include "orrery/io/file_transfer.hpp"

namespace orrery {

// All but the first are for writing, and the last three for reading too.
enum class file_mode : std::uint8_t {
  read,             // it must exist
  write,            // it is made, or else emptied
  create,           // it must not exist
  update,           // it must exist, and keeps its contents
  update_or_create  // it keeps its contents if it has any
};

// An error is a std::system_error whose message names the path. docs/files.md has the rest.
class file {
  using extent = detail::file_extent;
  using loan = detail::buffer_loan;
  static constexpr auto inward = trace::direction::receive;
  static constexpr auto outward = trace::direction::send;

 public:
  class open_operation;
  class sync_operation;
  class size_operation;
  class close_operation;
  using transfer = detail::file_transfer;
  using buffer_read = detail::file_buffer_transfer<inward>;
  using buffer_write = detail::file_buffer_transfer<outward>;

  // `permissions` are those of a file that is made, before the umask.
  static open_operation open(std::filesystem::path path, file_mode mode = file_mode::read,
                             std::filesystem::perms permissions = std::filesystem::perms{0666},
                             std::source_location site = std::source_location::current());

  file() = default;

  // Takes over a descriptor that was opened some other way. `path` is what errors call it.
  file(unique_descriptor opened, std::filesystem::path path,
       std::source_location site = std::source_location::current());

  file(file&&) noexcept = default;
  file& operator=(file other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }

  // Operations that are active go on, and the descriptor is closed after the last.
  ~file();

  // Each gives a count, which may be short. A read gives 0 at the end of the file.
  transfer read_at(std::uint64_t offset, mutable_bytes room) const noexcept {
    return {state_, {inward, extent::some, offset}, room};
  }
  transfer write_at(std::uint64_t offset, const_bytes bytes) const noexcept {
    return {state_, {outward, extent::some, offset}, bytes};
  }

  // These go on until all is done. A file that ends too soon is errc::truncated.
  transfer read_exactly_at(std::uint64_t offset, mutable_bytes room) const noexcept {
    return {state_, {inward, extent::whole, offset}, room};
  }
  transfer write_all_at(std::uint64_t offset, const_bytes bytes) const noexcept {
    return {state_, {outward, extent::whole, offset}, bytes};
  }

  // A temporary string, vector or array is taken over.
  template <detail::temporary_container Bytes>
  auto write_at(std::uint64_t offset, Bytes&& bytes) const {
    return detail::file_owning_write(state_, extent::some, offset, std::forward<Bytes>(bytes));
  }
  template <detail::temporary_container Bytes>
  auto write_all_at(std::uint64_t offset, Bytes&& bytes) const {
    return detail::file_owning_write(state_, extent::whole, offset, std::forward<Bytes>(bytes));
  }

  // The same with a buffer, whose handle is vacant while the operation has it. co_await puts it
  // back, and so does finish(handle), before either throws. A read sets its size.
  buffer_read read_at(std::uint64_t offset, unique_buffer& buffer,
                      std::size_t most = buffer_read::to_capacity) const {
    return {state_, extent::some, offset, loan(buffer), most};
  }
  buffer_read read_exactly_at(std::uint64_t offset, unique_buffer& buffer,
                              std::size_t count = buffer_read::to_capacity) const {
    return {state_, extent::whole, offset, loan(buffer), count};
  }
  buffer_write write_at(std::uint64_t offset, unique_buffer& buffer) const {
    return {state_, extent::some, offset, loan(buffer)};
  }
  buffer_write write_all_at(std::uint64_t offset, unique_buffer& buffer) const {
    return {state_, extent::whole, offset, loan(buffer)};
  }
  buffer_write write_at(std::uint64_t offset, unique_buffer&& buffer) const {
    return {state_, extent::some, offset, loan(std::move(buffer))};
  }
  buffer_write write_all_at(std::uint64_t offset, unique_buffer&& buffer) const {
    return {state_, extent::whole, offset, loan(std::move(buffer))};
  }

  // Waits until the writes that have ended are on the disk.
  sync_operation sync() const noexcept;
  size_operation size() const noexcept;

  // Waits for the active operations, and then reports what the destructor would have to ignore.
  close_operation close() noexcept;

  [[nodiscard]] bool is_open() const noexcept { return native_handle() >= 0; }
  [[nodiscard]] int native_handle() const noexcept {
    return state_ ? state_->descriptor.get() : -1;
  }

  // Whether the running task's scheduler has an io_uring, and not the thread pool, to work with.
  static bool uses_io_uring(std::source_location site = std::source_location::current());

 private:
  explicit file(std::shared_ptr<detail::file_state> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::file_state> state_;
};

class [[nodiscard("open does nothing until you co_await it")]] file::open_operation final
    : public detail::file_operation {
 public:
  using value_type = file;

  open_operation(std::shared_ptr<detail::file_state> unopened, int flags,
                 unsigned permissions) noexcept
      : file_operation(std::move(unopened), "open"), flags_(flags), permissions_(permissions) {}

  [[nodiscard]] const char* label() const noexcept override { return "open"; }
  file take_value() noexcept { return std::move(opened_); }

 private:
  void begin() override;
  void completed(std::uint64_t descriptor) override;
  [[nodiscard]] bool yields_value() const noexcept override { return true; }

  file opened_;
  int flags_;
  unsigned permissions_;
};

class [[nodiscard("sync does nothing until you co_await it")]] file::sync_operation final
    : public detail::file_operation {
 public:
  using value_type = void;

  explicit sync_operation(std::shared_ptr<detail::file_state> opened) noexcept
      : file_operation(std::move(opened), "sync") {}

  [[nodiscard]] const char* label() const noexcept override { return "sync"; }
  static nothing take_value() noexcept { return {}; }

 private:
  void begin() override { submit({.what = detail::file_call::kind::sync}); }
};

class [[nodiscard("size does nothing until you co_await it")]] file::size_operation final
    : public detail::file_operation {
 public:
  using value_type = std::uint64_t;

  explicit size_operation(std::shared_ptr<detail::file_state> opened) noexcept
      : file_operation(std::move(opened), "get the size of") {}

  [[nodiscard]] const char* label() const noexcept override { return "size"; }
  [[nodiscard]] std::uint64_t take_value() const noexcept { return facts_.stx_size; }

 private:
  void begin() override { submit({.what = detail::file_call::kind::stat, .memory = &facts_}); }

  struct statx facts_{};
};

class [[nodiscard("close does nothing until you co_await it")]] file::close_operation final
    : public detail::file_operation {
 public:
  using value_type = void;

  explicit close_operation(std::shared_ptr<detail::file_state> opened) noexcept
      : file_operation(std::move(opened), "close") {}

  [[nodiscard]] const char* label() const noexcept override { return "close"; }
  static nothing take_value() noexcept { return {}; }

 private:
  void begin() override;
};

inline file::sync_operation file::sync() const noexcept {
  return sync_operation(state_);
}

inline file::size_operation file::size() const noexcept {
  return size_operation(state_);
}

inline file::close_operation file::close() noexcept {
  return close_operation(state_);
}

}  // namespace orrery
