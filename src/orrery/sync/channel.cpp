#include "orrery/sync/channel.hpp"

#include <fmt/format.h>

#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {
namespace {

trace::operation_id id_of(operation_base* waiter) noexcept {
  return waiter != nullptr ? waiter->id() : trace::operation_id::none;
}

}  // namespace

void trace_item_sent(traced_object& channel, std::uint64_t item, operation_base* waiter) noexcept {
  trace::record(trace::item_sent{channel.id(), item, id_of(waiter)});
}

void trace_item_received(traced_object& channel, std::uint64_t item,
                         operation_base* waiter) noexcept {
  trace::record(trace::item_received{channel.id(), item, id_of(waiter)});
}

void refuse_blocking_in_a_task(const char* what, std::source_location site) {
  if (this_thread.scheduler == nullptr) return;
  throw usage_error(
      fmt::format("{} at {} would block every task of this scheduler.\n"
                  "  Inside a task, co_await send or receive instead. See lesson 04.",
                  what, trace::place_of(site)));
}

}  // namespace orrery::detail
