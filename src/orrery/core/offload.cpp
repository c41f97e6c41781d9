#include "orrery/core/offload.hpp"

#include "orrery/trace/record.hpp"

namespace orrery::detail {

void offload_base::drive(wake why) {
  if (why == wake::start) {
    if (wants_token_) stop_ = std::stop_source();
    arm(outside::work);
    pool_->submit(*this);
  } else if (thrown_.failed()) {
    publish(std::exchange(thrown_, {}));
  } else if (thrown_.result() == outcome::cancelled) {
    give_way();
  } else {
    publish_success();
  }
}

void offload_base::on_cancel(stop_reason /*why*/) noexcept {
  if (pool_->withdraw(*this)) {
    give_way();
  } else {
    stop_.request_stop();
  }
}

void offload_base::do_work() noexcept {
  if (trace::is_on()) {
    trace::note_handover();
    trace::record(trace::work_began{id()});
  }
  try {
    call(stop_.get_token());
  } catch (...) {
    thrown_.catch_current();
  }
  if (trace::is_on()) {
    trace::read_clock();
    trace::record(trace::work_ended{id()});
  }
}

}  // namespace orrery::detail
