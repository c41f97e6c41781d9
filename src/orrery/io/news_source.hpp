// What a signal_set and a watcher have in common: a descriptor that is readable when there is news.
//
// The news stays with the object or the kernel until a step delivers it, so a wait that is
// cancelled, or times out, loses none.
#pragma once

#include <optional>
#include <source_location>
#include <utility>

#include "orrery/core/unique_descriptor.hpp"
#include "orrery/sync/local_object.hpp"

namespace orrery::detail {

template <class News>
class news_source : public local_object {
  struct waiter final : list_link<waiter> {
    waiter() = default;
    waiter(waiter&& /*not_yet_linked*/) noexcept {}

    const operation_base* wait = nullptr;
  };

 public:
  class [[nodiscard("next does nothing until you co_await it")]] next_operation final
      : public operation<News> {
   public:
    explicit next_operation(news_source& source) noexcept : source_(&source) {}

    [[nodiscard]] const char* label() const noexcept override { return "next"; }
    [[nodiscard]] traced_object* object() noexcept override { return source_; }

   private:
    void drive(wake /*why*/) override {
      if (place_.is_linked()) place_.unlink();
      source_->access(this->site());
      if (std::optional<News> news = source_->take_news()) return this->succeed(std::move(*news));
      this->arm(source_->descriptor(), readiness::readable);
      place_.wait = this;
      source_->waiters_.push_back(place_);
    }
    void on_cancel(stop_reason /*why*/) noexcept override {
      place_.unlink();
      this->give_way();
    }

    news_source* source_;
    waiter place_;
  };

 protected:
  news_source(object_kind kind, std::source_location site, int owned)
      : local_object(kind, {}, site), descriptor_(owned) {}
  ~news_source() {
    if (!waiters_.empty()) destroyed_with_waiter(*this, *waiters_.front().wait);
  }

  // Never blocks.
  virtual std::optional<News> take_news() = 0;

  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }

 private:
  unique_descriptor descriptor_;
  list<waiter> waiters_;
};

}  // namespace orrery::detail
