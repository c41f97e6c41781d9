#include "orrery/io/resolve.hpp"

#include <netdb.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "orrery/core/thread_pool.hpp"
#include "orrery/core/unique_descriptor.hpp"
#include "orrery/core/wait_queue.hpp"
#include "orrery/io/io_error.hpp"

namespace orrery {
namespace detail {
namespace {

constexpr std::size_t most_lookups_at_once = 64;

// Its threads are apart from offload's, which hung lookups would otherwise use up.
struct resolver {
  std::recursive_mutex mutex;
  std::map<std::string, std::shared_ptr<lookup>> in_progress;
  thread_pool threads{most_lookups_at_once};
};

// Never destroyed, so exit waits for no lookup.
resolver& the_resolver() {
  static auto* const shared = new resolver;
  return *shared;
}

}  // namespace

// All who ask for one name share one lookup, so a name that hangs holds one thread however often it
// is tried again.
class lookup final : public pool_work {
 public:
  explicit lookup(std::string host) noexcept : host_(std::move(host)) {}

  shared_wait_queue waiters{the_resolver().mutex};
  std::vector<address> found;
  std::string trouble = "it has no address";

 private:
  void do_work() noexcept override {
    if (is_unwanted()) return;
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;  // or each address would come once for each type
    addrinfo* first = nullptr;
    if (const int error = ::getaddrinfo(host_.c_str(), nullptr, &hints, &first); error != 0) {
      trouble = error == EAI_SYSTEM ? last_error().message() : ::gai_strerror(error);
      return;
    }
    for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
      const address next(each->ai_addr, each->ai_addrlen);
      if (std::ranges::find(found, next) == found.end()) found.push_back(next);
    }
    ::freeaddrinfo(first);
  }

  // Everybody gave up while it stood in the pool's queue.
  bool is_unwanted() noexcept {
    const std::scoped_lock lock(the_resolver().mutex);
    if (waiters.empty()) retire();
    return waiters.empty();
  }

  void finish_work() noexcept override {
    const std::scoped_lock lock(the_resolver().mutex);
    if (self_ == nullptr) retire();
    waiters.wake_all();
    const std::shared_ptr<lookup> last = std::move(self_);
  }

  // From now on, whoever asks for this name starts afresh.
  void retire() noexcept { self_ = std::move(the_resolver().in_progress.extract(host_).mapped()); }

  std::string host_;
  std::shared_ptr<lookup> self_;
};

}  // namespace detail

void resolve_operation::drive(wake why) {
  const auto give_up = [this](std::string_view trouble) {
    fail(detail::failure(errc::unknown_host,
                         fmt::format("looking up \"{}\": {}", host_.c_str(), trouble)));
  };
  if (why != wake::start) {
    if (lookup_->found.empty()) return give_up(lookup_->trouble);
    std::vector<address> found;
    for (const address& each : lookup_->found) found.push_back(each.with_port(port_));
    return succeed(std::move(found));
  }
  if (const std::optional<address> numbers = address::parse(host_, port_))
    return succeed(std::vector{*numbers});
  if (host_.empty() || host_.find('\0') != std::string::npos) return give_up("that is not a name");

  detail::resolver& shared = detail::the_resolver();
  const std::scoped_lock lock(shared.mutex);
  if (const auto begun = shared.in_progress.find(host_); begun != shared.in_progress.end()) {
    lookup_ = begun->second;
  } else {
    lookup_ = std::make_shared<detail::lookup>(host_);
    shared.threads.submit(*lookup_);
    shared.in_progress.emplace(host_, lookup_);
  }
  arm(lookup_->waiters);
}

}  // namespace orrery
