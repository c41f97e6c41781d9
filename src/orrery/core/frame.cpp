#include "orrery/core/frame.hpp"

#include <fmt/format.h>

#include "orrery/core/errors.hpp"
#include "orrery/trace/record.hpp"
#include "orrery/trace/source_names.hpp"

namespace orrery::detail {

std::string frame::name() const {
  if (name_) return *name_;
  const std::string_view function = trace::short_function_name(function_.function_name());
  return function.empty() ? fmt::format("lambda:{}", function_.line()) : std::string(function);
}

void frame::set_name(std::string_view name) {
  name_ = std::make_unique<std::string>(name);
  if (trace::is_on()) trace::record(trace::task_named{id(), name});
}

trace::task_id frame::id() noexcept {
  if (!id_.is_known()) {
    if (this_thread.scheduler == nullptr) trace::read_clock();
    trace::record(trace::task_created{id_.get(), trace::site_of(function_)});
  }
  return id_.get();
}

void frame::threw() noexcept {
  ending_.catch_current();
  if (trace::is_on() && ending_.failed())
    trace::record(trace::exception_escaped{ending_.message()});
}

void frame::fell_off_the_end() noexcept {
  try {
    throw usage_error(
        fmt::format("{} ({}) reached its end without a co_return, so it has no value to give.",
                    name(), trace::place_of(function_)));
  } catch (...) {
    threw();
  }
}

void frame::rethrow() const {
  if (ending_.failed()) ending_.raise({});
  throw cancelled{};
}

void frame::trace_dropped() noexcept {
  trace::note_handover();  // it may have been made on another thread
  trace::record(trace::task_dropped{id()});
}

}  // namespace orrery::detail
