// The two ways in which a request is made. Both give the same results.
#include "orrery/io/file_request.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <liburing.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "orrery/core/reactor.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/io/file_operation.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

std::int64_t make_blocking_call(const file_call& call) noexcept {
  const int file = call.descriptor;
  void* memory = const_cast<void*>(call.memory);
  switch (call.what) {
    case file_call::kind::open:
      return ::open(static_cast<const char*>(memory), call.flags, call.permissions);
    case file_call::kind::read:
      return call.offset < 0 ? ::read(file, memory, call.length)
                             : ::pread(file, memory, call.length, call.offset);
    case file_call::kind::write:
      return call.offset < 0 ? ::write(file, memory, call.length)
                             : ::pwrite(file, memory, call.length, call.offset);
    case file_call::kind::sync: return ::fsync(file);
    case file_call::kind::stat:
      return ::statx(file, "", AT_EMPTY_PATH, STATX_SIZE, static_cast<struct statx*>(memory));
    case file_call::kind::close: break;
  }
  return ::close(file);
}

void describe_to_ring(io_uring_sqe* entry, const file_call& call) noexcept {
  const int file = call.descriptor;
  void* memory = const_cast<void*>(call.memory);
  const auto offset = static_cast<std::uint64_t>(call.offset);
  switch (call.what) {
    case file_call::kind::open:
      io_uring_prep_openat(entry, AT_FDCWD, static_cast<const char*>(memory), call.flags,
                           call.permissions);
      break;
    case file_call::kind::read: io_uring_prep_read(entry, file, memory, call.length, offset); break;
    case file_call::kind::write:
      io_uring_prep_write(entry, file, memory, call.length, offset);
      break;
    case file_call::kind::sync: io_uring_prep_fsync(entry, file, 0); break;
    case file_call::kind::stat:
      io_uring_prep_statx(entry, file, "", AT_EMPTY_PATH, STATX_SIZE,
                          static_cast<struct statx*>(memory));
      break;
    case file_call::kind::close: io_uring_prep_close(entry, file); break;
  }
  // The kernel first tries a call on our own thread. For an open it does that with O_NONBLOCK,
  // which changes what opening a pipe means.
  const bool is_long_copy = call.offset >= 0 && call.length > most_bytes_copied_in_a_step;
  if (call.what == file_call::kind::open || is_long_copy)
    io_uring_sqe_set_flags(entry, IOSQE_ASYNC);
}

bool is_ring_wanted() {
  const char* value = ::secure_getenv("ORRERY_IO_URING");
  const std::string_view setting = value != nullptr ? value : "";
  if (!setting.empty() && setting != "on" && setting != "off")
    throw usage_error(fmt::format("ORRERY_IO_URING={} is neither `on` nor `off`.", setting));
  return setting != "off";
}

}  // namespace

// Requests gather in a queue while tasks run, and go to the kernel in one system call at the next
// poll. The ring's size limits only that batch: the kernel keeps completions that it has no room
// for.
class file_ring final : public io_service {
 public:
  explicit file_ring(reactor& loop) {
    offered_.reserve(entries);
    is_made_ = is_ring_wanted() && io_uring_queue_init(entries, &ring_, 0) == 0;
    // Linux 5.6 brought this feature, and every call that is used here. A sandbox may allow the
    // making of a ring and forbid its use.
    is_usable_ = is_made_ && (ring_.features & IORING_FEAT_RW_CUR_POS) != 0 &&
                 io_uring_get_events(&ring_) >= 0;
    if (is_usable_) loop.wake_on(ring_.ring_fd);
  }
  ~file_ring() override {
    if (is_made_) io_uring_queue_exit(&ring_);
  }

  static file_ring& of(scheduler_core& scheduler) {
    return scheduler.reactor().service<file_ring>(scheduler.reactor());
  }

  [[nodiscard]] bool is_usable() const noexcept { return is_usable_; }
  [[nodiscard]] bool has_batch() const noexcept { return !queue_.empty(); }

  // A request that the kernel has already is queued a second time to have it cancelled.
  void enqueue(file_request& request) noexcept { queue_.push_back(request); }

  bool poll() noexcept override {
    if (!is_made_) return false;
    bool has_news = reap();
    while (!queue_.empty() || !offered_.empty()) {
      const bool went_in = is_usable_ && offer();
      has_news = reap() || has_news;
      if (went_in) continue;
      if (!is_usable_) turn_to_pool();
      return true;  // so that the scheduler polls again, and does not sleep
    }
    return has_news;
  }

 private:
  static constexpr unsigned entries = 256;

  // Returns whether the kernel took anything.
  bool offer() noexcept {
    while (!queue_.empty() && offered_.size() < entries) {
      file_request& request = queue_.front();
      request.list_link<file_request>::unlink();
      io_uring_sqe* entry = io_uring_get_sqe(&ring_);
      file_request* fresh = request.place_ == file_request::place::ring_queue ? &request : nullptr;
      if (fresh != nullptr) {
        describe_to_ring(entry, request.call_);
      } else {
        io_uring_prep_cancel(entry, &request, 0);
      }
      io_uring_sqe_set_data(entry, fresh);
      request.place_ = file_request::place::ring;
      offered_.push_back(fresh);
    }
    const int taken = io_uring_submit(&ring_);
    if (taken > 0) offered_.erase(offered_.begin(), offered_.begin() + taken);
    is_usable_ = taken >= 0 || taken == -EAGAIN || taken == -EBUSY || taken == -EINTR;
    return taken > 0;
  }

  bool reap() noexcept {
    bool has_news = false;
    for (io_uring_cqe* done = nullptr; io_uring_peek_cqe(&ring_, &done) == 0;) {
      auto* request = static_cast<file_request*>(io_uring_cqe_get_data(done));
      const int result = done->res;
      io_uring_cqe_seen(&ring_, done);
      if (request == nullptr) continue;  // a cancellation's own answer says nothing about memory
      leave_queue(*request);
      request->complete(result);
      has_news = true;
    }
    return has_news;
  }

  // The program has entered a sandbox since the ring was made.
  void turn_to_pool() noexcept {
    for (file_request* refused : std::exchange(offered_, {})) {
      if (refused == nullptr) continue;
      leave_queue(*refused);
      refused->place_ = file_request::place::ring_queue;
      queue_.push_back(*refused);
    }
    while (!queue_.empty()) {
      file_request& request = queue_.pop_front();
      try {
        if (request.place_ == file_request::place::ring_queue) request.go_to_pool();
      } catch (const std::system_error& no_thread) {
        request.complete(-no_thread.code().value());
      }
    }
  }

  static void leave_queue(list_link<file_request>& request) noexcept {
    if (request.is_linked()) request.unlink();
  }

  io_uring ring_{};
  list<file_request> queue_;
  std::vector<file_request*> offered_;  // in the ring, and not yet taken. Null for a cancellation
  bool is_made_ = false;
  bool is_usable_ = false;
};

bool has_ring(scheduler_core& scheduler) {
  return file_ring::of(scheduler).is_usable();
}

bool has_batch_for_ring(scheduler_core& scheduler) {
  return file_ring::of(scheduler).has_batch();
}

void file_request::submit(file_operation& owner, const file_call& call) {
  owner_ = &owner;
  ring_ = &file_ring::of(owner.scheduler());
  call_ = call;
  if (!ring_->is_usable()) return go_to_pool();
  place_ = place::ring_queue;
  ring_->enqueue(*this);
}

bool file_request::recall() noexcept {
  list_link<file_request>& in_queue = *this;
  switch (place_) {
    case place::ring_queue: in_queue.unlink(); return true;
    case place::pool: return thread_pool::shared().withdraw(*this);
    case place::ring:
      if (!in_queue.is_linked()) ring_->enqueue(*this);
      break;
    case place::owner: break;
  }
  return false;
}

void file_request::go_to_pool() {
  place_ = place::pool;
  thread_pool::shared().submit(*this);
}

void file_request::do_work() noexcept {
  result_ = make_blocking_call(call_);
  if (result_ < 0) result_ = -errno;
}

// The worker writes nothing into the trace, which then reads the same as with a ring.
void file_request::finish_work() noexcept {
  owner_->scheduler().deliver(*this);
}

void file_request::complete(std::int64_t result) noexcept {
  result_ = result;
  place_ = place::owner;
  owner_->wake_from_outside();
}

}  // namespace orrery::detail
