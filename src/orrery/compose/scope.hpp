// with_scope: a block of the program that does not end until every task spawned in it has ended.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "orrery/compose/borrow_check.hpp"
#include "orrery/compose/spawner.hpp"
#include "orrery/core/pinned.hpp"

namespace orrery {
namespace detail {
class scope_operation;
}

// What the body of a with_scope is given. It belongs to one scheduler.
class scope final : public detail::spawner<scope>,
                    private detail::task_group,
                    private detail::traced_object {
 public:
  // Tells the body and every child to stop. with_scope still waits for them, and then returns
  // normally.
  void request_stop(std::source_location site = std::source_location::current());

  [[nodiscard]] bool stop_requested() const noexcept { return is_stopping(); }

  // Makes an object that is destroyed after the join. The body's locals die before its children do,
  // so this is where to put what they share.
  template <class T, ORRERY_BLANK_TYPES>
  T& make(ORRERY_BLANK_PARAMETERS) {
    check_scheduler("make", site);
    const auto construct = [site]<class... Args>(Args&&... args) {
      // A channel or a lock is named after the line that makes it, which should be the caller's.
      if constexpr (std::is_constructible_v<T, Args..., std::source_location> &&
                    !std::is_constructible_v<T, Args..., detail::blank>) {
        return std::make_shared<T>(std::forward<Args>(args)..., site);
      } else {
        static_cast<void>(site);
        return std::make_shared<T>(std::forward<Args>(args)...);
      }
    };
    const std::shared_ptr<T> made = detail::without_blanks(construct, ORRERY_BLANK_ARGUMENTS);
    made_.push_back(made);
    return *made;
  }

  // Only with_scope can name the first parameter.
  scope(detail::scope_operation& opener, std::string_view name, std::source_location site);

 private:
  friend class detail::spawner<scope>;
  friend class detail::scope_operation;

  detail::scheduler_core& default_scheduler(std::source_location site) const {
    check_scheduler("spawn", site);
    return *scheduler_;
  }
  void check(detail::spawned_task& task, std::span<const void* const> captured) {
    if (!task.root_frame().borrows().empty() || !captured.empty())
      refuse_short_lived_borrows(task, captured, *this);
  }
  bool launch(detail::spawned_task& task, bool has_future) noexcept {
    if (is_joined_ || scheduler_->has_shut_down()) [[unlikely]] {
      turn_away(task);
      return false;
    }
    task.group = this;
    task.errors = has_future ? detail::error_route::to_future : detail::error_route::to_scope;
    start(task);
    return true;
  }
  void turn_away(detail::spawned_task& task) noexcept;

  void check_scheduler(const char* action, std::source_location site) const {
    if (!scheduler_->is_current()) [[unlikely]]
      refuse_other_thread(action, site);
  }
  [[noreturn]] void refuse_other_thread(const char* action, std::source_location site) const;

  void stop_all(stop_reason why, std::source_location site) noexcept;
  void task_failed(detail::spawned_task& task, const detail::ending& how) noexcept override;
  void task_cancelled() noexcept override { was_cut_short_ = true; }
  void inherit_failure(trace::task_id from, const detail::ending& how) noexcept override;
  void emptied() noexcept override;
  std::shared_ptr<task_group*> heir() override;
  traced_object& as_object() noexcept override { return *this; }

  detail::object_figures figures() noexcept override;
  [[nodiscard]] detail::scheduler_core* home() const noexcept override { return scheduler_; }

  detail::scope_operation* opener_;
  detail::scheduler_core* scheduler_;
  std::vector<std::shared_ptr<const void>> made_;
  std::shared_ptr<task_group*> heir_;
  detail::ending failure_;
  bool was_cut_short_ = false;  // some task in it ended as cancelled
  bool is_joined_ = false;
};

namespace detail {

// Runs the body as the scope's first task, and ends when the scope is empty.
class scope_operation : public operation_base {
 public:
  static constexpr bool fits_in_a_slot = false;

  [[nodiscard]] const char* label() const noexcept final { return trace::labels::scope; }
  [[nodiscard]] traced_object* object() noexcept final { return &opened(); }

 protected:
  scope_operation(std::string_view name, std::source_location site) : name_(name), made_at_(site) {}
  scope_operation(scope_operation&&) noexcept = default;
  ~scope_operation() = default;

  virtual frame& call_body(orrery::scope& inside) = 0;
  virtual const detail::ending& keep_result(const detail::ending& how) noexcept = 0;

 private:
  friend class orrery::scope;

  class body_task final : public spawned_task {
   public:
    explicit body_task(scope_operation& opener) noexcept
        : spawned_task(task_role::body), opener_(&opener) {}

   private:
    void end(const detail::ending& how) noexcept override;
    void destroy() noexcept override {}  // it is part of the operation

    scope_operation* opener_;
  };

  orrery::scope& opened();
  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final;
  void joined() noexcept;

  // Like a child that is awaited, the body runs as far as its first wait.
  [[nodiscard]] bool starts_when_cancelled() const noexcept final { return true; }

  std::string name_;
  std::source_location made_at_;
  pinned<orrery::scope> scope_;
  pinned<body_task> body_task_;
  bool body_succeeded_ = false;
};

template <class Body>
class [[nodiscard(
    "with_scope does nothing until you co_await it, or give it to orrery::run")]] scope_with final
    : public scope_operation {
  using body_type = std::invoke_result_t<Body&, orrery::scope&>;

 public:
  using value_type = value_of<body_type>;

  scope_with(std::string_view name, Body body, std::source_location site)
      : scope_operation(name, site), body_(std::move(body)) {}

  stored<value_type> take_value() {
    if constexpr (std::is_void_v<value_type>) {
      return {};
    } else {
      return std::move(*result_).value();
    }
  }

 private:
  frame& call_body(orrery::scope& inside) override {
    task_ = std::invoke(body_, inside);
    return task_access::frame(task_, site());
  }
  const detail::ending& keep_result(const detail::ending& how) noexcept override {
    return result_.emplace(take_result(task_, how)).ending();
  }
  [[nodiscard]] bool yields_value() const noexcept override { return !std::is_void_v<value_type>; }

  Body body_;
  body_type task_;
  std::optional<result<value_type>> result_;
};

}  // namespace detail

// Calls `body(scope)`, and gives its value once it and all that it spawned have ended. The first
// exception stops the rest, and is thrown after they have unwound.
template <class Body>
auto with_scope(std::string_view name, Body body,
                std::source_location site = std::source_location::current()) {
  constexpr bool fits = requires(scope& inside) {
    { std::invoke(body, inside) } -> a_task;
  };
  static_assert(
      fits,
      "with_scope takes a function, not a call: one like `orrery::task<> body(orrery::scope& s)`");
  if constexpr (fits) return detail::scope_with<Body>(name, std::move(body), site);
}

template <class Body>
auto with_scope(Body body, std::source_location site = std::source_location::current()) {
  return with_scope("", std::move(body), site);
}

}  // namespace orrery
