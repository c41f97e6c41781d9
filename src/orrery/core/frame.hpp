// The runtime's part of a coroutine frame: one for each call of a task function.
#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "orrery/core/ending.hpp"
#include "orrery/core/recycler.hpp"
#include "orrery/core/thread_state.hpp"
#include "orrery/trace/identity.hpp"
#include "orrery/trace/recorder.hpp"

namespace orrery::detail {

class frame {
 public:
  frame(const frame&) = delete;
  frame& operator=(const frame&) = delete;

  static void* operator new(std::size_t size) {
    this_thread.newest_frame_size = static_cast<std::uint32_t>(size);
    return this_thread_memory.allocate(size);
  }
  static void operator delete(void* memory, std::size_t size) noexcept {
    this_thread_memory.deallocate(memory, size);
  }

  void destroy() noexcept {
    if (trace::is_on() && ending_.result() == outcome::pending) trace_dropped();
    handle_.destroy();
  }

  [[nodiscard]] const detail::ending& ending() const noexcept { return ending_; }
  [[noreturn]] void rethrow() const;
  [[nodiscard]] frame* parent() const noexcept { return parent_; }
  [[nodiscard]] std::source_location function() const noexcept { return function_; }

  // The name the program gave, or else that of the function.
  [[nodiscard]] std::string name() const;
  void set_name(std::string_view name);
  void set_awaited_at(std::source_location site) noexcept { awaited_at_ = site; }

  // Introduces the frame to the trace, if it was made before recording began.
  trace::task_id id() noexcept;

  // Whether this address is one of the coroutine's locals, parameters or temporaries.
  [[nodiscard]] bool holds(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(handle_.address()) <
           size_;
  }

  // What the coroutine's reference, pointer and view parameters refer to. See borrows.hpp.
  [[nodiscard]] std::span<const void* const> borrows() const noexcept {
    return {borrows_, borrow_count_};
  }

 protected:
  frame() noexcept : size_(std::exchange(this_thread.newest_frame_size, 0)) {}
  ~frame() = default;

  void created(std::coroutine_handle<> handle, std::source_location function) noexcept {
    handle_ = handle;
    function_ = function;
    if (trace::is_on()) id();
  }
  void set_borrows(std::span<const void* const> addresses) noexcept {
    borrows_ = addresses.data();
    borrow_count_ = static_cast<std::uint32_t>(addresses.size());
  }
  void returned() noexcept { ending_.succeed(); }
  void threw() noexcept;
  void fell_off_the_end() noexcept;

 private:
  friend class task_record;

  void trace_dropped() noexcept;
  [[nodiscard]] std::string_view given_name() const noexcept {
    return name_ ? std::string_view(*name_) : "";
  }

  std::coroutine_handle<> handle_;
  frame* parent_ = nullptr;  // the frame that awaits this one, in the same task
  std::source_location function_;
  std::source_location awaited_at_;
  detail::ending ending_;
  trace::identity<trace::task_id> id_;
  std::unique_ptr<std::string> name_;
  const void* const* borrows_ = nullptr;
  std::uint32_t borrow_count_ = 0;
  std::uint32_t size_;  // 0 where the compiler found a way not to allocate the frame
};

// As the first parameter of one of the library's own coroutines: the trace and messages name it
// after the user's line that caused it, and not after a line in here.
struct on_behalf_of {
  std::source_location site;
  const char* name = nullptr;
};

}  // namespace orrery::detail
