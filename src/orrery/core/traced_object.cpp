#include "orrery/core/traced_object.hpp"

#include <fmt/format.h>

#include <mutex>
#include <utility>

#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

struct object_list {
  std::mutex mutex;
  list<listed_object, traced_object> objects;
};

// Never destroyed, since a global channel may be destroyed after it would have been.
object_list& all_listed() {
  static auto* const all = new object_list;
  return *all;
}

}  // namespace

trace::object_id traced_object::id() noexcept {
  if (!id_.is_known()) describe();
  return id_.get();
}

void traced_object::describe() noexcept {
  if (has_ended_) return;
  const object_figures now = figures();
  scheduler_core* scheduler = home();
  const trace::object_id scheduler_id =
      scheduler != nullptr ? scheduler->id() : trace::object_id::none;
  trace::record(trace::object_opened{id_.get(), kind_, name_, trace::site_of(site_), scheduler_id,
                                     now.holder, now.capacity, now.level, now.items_sent,
                                     now.closed, now.stopping});
}

void traced_object::snapshot(scheduler_core& /*taker*/) noexcept {
  describe();
}

std::string traced_object::title() const {
  const std::string_view noun = kind_ == object_kind::set ? "completion set" : to_string(kind_);
  if (name_.empty()) return fmt::format("the {} made at {}", noun, trace::place_of(site_));
  return fmt::format("{} \"{}\" ({})", noun, name_, trace::place_of(site_));
}

void traced_object::trace_stopping(trace::stop_reason why, std::source_location site) noexcept {
  if (trace::is_on()) trace::record(trace::object_stopping{id(), why, trace::site_of(site)});
}

void traced_object::trace_closed(std::source_location site) noexcept {
  if (trace::is_on() && !has_ended_)
    trace::record(trace::object_closed{id(), trace::site_of(site)});
}

void traced_object::trace_ended() noexcept {
  if (std::exchange(has_ended_, true) || !trace::is_on() || !id_.is_known()) return;
  if (home() == nullptr) trace::note_handover();
  trace::record(trace::object_ended{id_.get()});
}

void listed_object::enlist() noexcept {
  const std::scoped_lock lock(all_listed().mutex);
  all_listed().objects.push_back(*this);
}

void listed_object::retire() noexcept {
  {
    const std::scoped_lock lock(all_listed().mutex);
    unlink();
  }
  trace_ended();
}

std::unique_lock<std::mutex> listed_object::hold_off_snapshots() noexcept {
  return std::unique_lock(all_listed().mutex);
}

void listed_object::snapshot_all(scheduler_core& taker) noexcept {
  const std::scoped_lock lock(all_listed().mutex);
  for (listed_object& each : all_listed().objects) each.snapshot(taker);
}

void listed_object::leave_all(scheduler_core& finished) noexcept {
  const std::scoped_lock lock(all_listed().mutex);
  for (listed_object& each : all_listed().objects) each.leave(finished);
}

}  // namespace orrery::detail
