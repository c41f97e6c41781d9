#include "orrery/core/ending.hpp"

#include <cxxabi.h>

#include <typeinfo>

#include "orrery/core/errors.hpp"
#include "orrery/core/scheduler_core.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

// The system's own text for this code speaks of a connection.
class timeout_error final : public std::system_error {
 public:
  timeout_error() : system_error(std::make_error_code(std::errc::timed_out)) {}
  [[nodiscard]] const char* what() const noexcept override { return text; }

  static constexpr const char* text = "timed out";
};

void ending::catch_current() noexcept {
  // Asking for the type is far cheaper than throwing the exception again to see what catches it.
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type != nullptr && *type == typeid(cancelled)) {
    cancel(stop_reason::inherited);
  } else {
    fail(std::current_exception());
  }
}

std::error_code ending::code() const noexcept {
  if (category_ != nullptr) return {code_, *category_};
  try {
    if (exception_) std::rethrow_exception(exception_);
  } catch (const std::system_error& error) {
    return error.code();
  } catch (...) {  // NOLINT(bugprone-empty-catch): other exceptions have no code
  }
  return {};
}

std::string ending::message() const {
  if (!failed()) return "";
  if (!exception_) return code() == std::errc::timed_out ? timeout_error::text : code().message();
  try {
    std::rethrow_exception(exception_);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

void ending::raise(std::source_location site) const {
  if (exception_) std::rethrow_exception(exception_);
  if (failed() && code() == std::errc::timed_out) throw timeout_error();
  if (failed()) throw std::system_error(code());
  if (const task_record* task = this_thread.task; task != nullptr && why_ != stop_reason::asked) {
    // The request that stopped a future's task on another thread may be for this task too, and be
    // waiting in the inbox. It must not come as an error just because it is a moment late.
    if (why_ == stop_reason::none) task->scheduler().catch_up();
    if (task->stop_requested()) throw_cancelled(site);
  }
  throw std::system_error(std::make_error_code(std::errc::operation_canceled));
}

void throw_cancelled(std::source_location site) {
  if (trace::is_on()) trace::record(trace::cancellation_thrown{trace::site_of(site)});
  throw cancelled{};
}

void trace_cancellation_kept() noexcept {
  if (trace::is_on()) trace::record(trace::cancellation_kept{running_task_id()});
}

}  // namespace orrery::detail
