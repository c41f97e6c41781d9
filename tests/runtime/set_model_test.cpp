// A completion set beside a plain model of one, under random starts, waits, gates, cancels,
// finishes and abandons.
#include <algorithm>
#include <random>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

constexpr std::size_t capacity = 6;

// Knows nothing of the runtime: no masks, no callbacks, and it looks at everything every time.
class set_model {
 public:
  struct entry {
    bool used = false;
    bool is_gate = false;
    outcome result = outcome::pending;
    bool reported = false;
    long deadline = 0;  // of a timer
    bool will_fail = false;
    int order = 0;
    std::vector<std::size_t> members;  // of a gate
    std::size_t required = 0;
    bool successes_only = false;

    [[nodiscard]] bool active() const { return used && result == outcome::pending; }
  };

  std::array<entry, capacity> slots;
  long time = 0;

  [[nodiscard]] std::size_t first_free() const {
    return static_cast<std::size_t>(std::ranges::find(slots, false, &entry::used) - slots.begin());
  }

  void start(entry started) {
    started.used = true;
    started.order = ++starts_;
    slots[first_free()] = started;
    settle_gates();
  }

  void cancel(std::size_t slot) {
    if (slots[slot].active()) slots[slot].result = outcome::cancelled;
    settle_gates();
  }

  // The active gates that depend on a slot, newest first.
  [[nodiscard]] std::vector<std::size_t> dependants(std::size_t slot) const {
    std::vector<std::size_t> gates;
    for (std::size_t index = 0; index < capacity; ++index) {
      if (slots[index].active() && std::ranges::count(slots[index].members, slot) > 0)
        gates.push_back(index);
    }
    std::ranges::sort(gates, std::greater<>(),
                      [this](std::size_t gate) { return slots[gate].order; });
    return gates;
  }

  void abandon(std::size_t slot) {
    for (const std::size_t gate : dependants(slot)) cancel(gate);
    slots[slot] = {};
  }

  void pass_time_to(long moment) {
    time = moment;
    for (entry& each : slots) {
      if (each.active() && !each.is_gate && each.deadline <= time) {
        each.result = each.will_fail ? outcome::failed : outcome::succeeded;
      }
    }
    settle_gates();
  }

  // A count of 0 stands for wait_all.
  std::vector<completion> wait(std::size_t count, bool successes_only) {
    for (;; pass_time_to(time + 1000)) {
      const auto active = static_cast<std::size_t>(std::ranges::count_if(slots, &entry::active));
      const auto counted =
          static_cast<std::size_t>(std::ranges::count_if(slots, [&](const entry& each) {
            return each.used && !each.reported && counts(each, successes_only);
          }));
      if (active == 0 || (count > 0 && (counted >= count || counted + active < count))) break;
    }
    std::vector<completion> ended;
    for (std::size_t index = 0; index < capacity; ++index) {
      entry& each = slots[index];
      if (each.used && !each.active() && !std::exchange(each.reported, true))
        ended.push_back({index, each.result});
    }
    return ended;
  }

 private:
  static bool counts(const entry& each, bool successes_only) {
    return successes_only ? each.result == outcome::succeeded : each.result != outcome::pending;
  }

  void settle_gates() {
    for (std::size_t pass = 0; pass < capacity; ++pass) {
      for (entry& gate : slots) {
        if (!gate.active() || !gate.is_gate) continue;
        std::size_t met = 0;
        std::size_t open = 0;
        for (const std::size_t member : gate.members) {
          met += counts(slots[member], gate.successes_only) ? 1U : 0U;
          open += slots[member].active() ? 1U : 0U;
        }
        if (met >= gate.required) gate.result = outcome::succeeded;
        if (met + open < gate.required) gate.result = outcome::failed;
      }
    }
  }

  int starts_ = 0;
};

class comparison {
 public:
  explicit comparison(std::uint32_t seed) : random_(seed) {}

  task<> run(int actions) {
    for (int action = 0; action < actions; ++action) {
      const std::size_t slot = random_() % capacity;
      const auto choice = random_() % 12;
      if (choice < 3) start_timer();
      if (choice == 3 || choice == 4) start_gate();
      if (choice == 5 || choice == 6) co_await wait();
      if (choice == 7) cancel(slot);
      if (choice == 8) abandon(slot);
      if (choice > 8) collect(slot);
      REQUIRE(elapsed() == model_.time);
      for (std::size_t index = 0; index < capacity; ++index) {
        with_holder(index, [&](auto& holder) {
          REQUIRE(holder.is_empty() == !model_.slots[index].used);
          REQUIRE(holder.outcome() == model_.slots[index].result);
        });
      }
    }
  }

  std::size_t reported = 0;

 private:
  template <class Action>
  void with_holder(std::size_t slot, Action action) {
    if (model_.slots[slot].is_gate) {
      action(gates_[slot]);
    } else {
      action(timers_[slot]);
    }
  }

  void start_timer() {
    const std::chrono::seconds length(1 + random_() % 4);
    const bool will_fail = random_() % 3 == 0;
    auto description = with_timeout(length, sleep_for(will_fail ? 1h : length));
    if (model_.first_free() == capacity) {
      REQUIRE_THROWS_AS(set_.start(std::move(description)), capacity_error);
      return;
    }
    set_.start(timers_[model_.first_free()], std::move(description));
    set_model::entry started;
    started.deadline = model_.time + 1000 * length.count();
    started.will_fail = will_fail;
    model_.start(started);
  }

  void start_gate() {
    set_model::entry started;
    std::vector<operation_ref> members;
    for (std::size_t slot = 0; slot < capacity; ++slot) {
      if (!model_.slots[slot].used || random_() % 3 == 0) continue;
      started.members.push_back(slot);
      with_holder(slot, [&](auto& holder) { members.push_back(holder); });
    }
    if (members.empty() || model_.first_free() == capacity) return;
    started.is_gate = true;
    started.required = 1 + random_() % members.size();
    started.successes_only = random_() % 2 == 0;
    set_.start(gates_[model_.first_free()], started.successes_only
                                                ? gate::successes(started.required, members)
                                                : gate::some(started.required, members));
    model_.start(started);
  }

  task<> wait() {
    const std::size_t count = random_() % 4;
    const bool successes_only = random_() % 2 == 0;
    const auto chosen = [&] {
      if (count == 0) return set_.wait_all();
      return successes_only ? set_.wait_for_successes(count) : set_.wait_at_least(count);
    };
    const batch ended = co_await chosen();
    reported += ended.size();
    REQUIRE(std::ranges::equal(ended, model_.wait(count, successes_only)));
  }

  void cancel(std::size_t slot) {
    with_holder(slot, [](auto& holder) { holder.cancel(); });
    model_.cancel(slot);
  }

  void abandon(std::size_t slot) {
    with_holder(slot, [](auto& holder) { holder.abandon(); });
    model_.abandon(slot);
  }

  void collect(std::size_t slot) {
    const set_model::entry& expected = model_.slots[slot];
    const bool is_allowed = expected.used && !expected.active() && model_.dependants(slot).empty();
    with_holder(slot, [&](auto& holder) {
      if (!is_allowed) {
        REQUIRE_THROWS_AS(holder.finish(), usage_error);
      } else if (random_() % 2 == 0) {
        holder.consume();
      } else {
        REQUIRE(holder.finish_as_result().outcome() == expected.result);
      }
    });
    if (is_allowed) model_.slots[slot] = {};
  }

  std::mt19937 random_;
  set_model model_;
  completion_set<capacity> set_;
  std::array<started<decltype(with_timeout(1s, sleep_for(1s)))>, capacity> timers_;
  std::array<started<gate::operation>, capacity> gates_;
};

}  // namespace

TEST_CASE(
    "random starts, waits, gates, cancels, finishes and abandons give the model's batches and "
    "outcomes") {
  std::size_t reported = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    INFO("seed " << seed);
    comparison both(seed);
    simulate(both.run(200));
    reported += both.reported;
  }
  CHECK(reported > 2000);
}

}  // namespace orrery::testing
