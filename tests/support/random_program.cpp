#include "support/random_program.hpp"

#include <stdexcept>

#include "support/providers.hpp"

namespace orrery::testing {

using namespace std::chrono_literals;

class random_program::execution {
 public:
  execution(const std::vector<node>& nodes, int cancel_at)
      : nodes_(nodes), cancel_at_(cancel_at), runs_(nodes.size()), live_below_(nodes.size()) {}

  report run(std::optional<std::uint64_t> schedule) {
    const auto outermost = [this](scope& inside) -> task<> {
      outermost_ = &inside;
      co_await call(0);
    };
    try {
      orrery::run(with_scope("outermost", outermost),
                  {.clock = clock::simulated, .seed = schedule});
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): failing is allowed
    }
    report_.leaked_frames = frame_token_.use_count() - 1;
    report_.leaked_buffers = static_cast<long>(pool_.capacity() - pool_.available());
    report_.items_unaccounted -= static_cast<long>(numbers_.size());
    return report_;
  }

 private:
  // Lives for as long as a node's body runs.
  class presence {
   public:
    presence(execution& of, std::size_t index) : of_(of), index_(index) {
      ++of.report_.begun;
      if (++of.runs_[index] > 1) ++of.report_.begun_twice;
      if (index != 0) ++of.live_below_[of.nodes_[index].parent];
      of.moment();
    }
    presence(const presence&) = delete;
    presence& operator=(const presence&) = delete;
    ~presence() {
      ++of_.report_.ended;
      if (of_.live_below_[index_] != 0) ++of_.report_.orphans;
      if (index_ != 0) --of_.live_below_[of_.nodes_[index_].parent];
      of_.moment();
    }

   private:
    execution& of_;
    std::size_t index_;
  };

  void moment() {
    if (report_.moments++ == cancel_at_) outermost_->request_stop();
  }

  task<> call(std::size_t index) { return body(index, frame_token_); }

  task<> body(std::size_t index, std::shared_ptr<int> /*counts_this_frame*/) {
    const presence here(*this, index);
    const node& self = nodes_[index];
    if (self.children.empty()) {
      co_await leaf(self);
    } else if (self.does <= kind::any) {
      co_await with_children(self);
    } else {
      co_await around_child(self);
    }
  }

  task<> leaf(const node& self) {
    if (self.does == kind::yield) co_await yield();
    if (self.does == kind::sleep || self.does == kind::fail) co_await sleep_for(self.time);
    if (self.does == kind::fail) throw std::runtime_error("planned");
    if (self.does == kind::send) {
      auto first = co_await race(numbers_.send(1), sleep_for(self.time));
      if (first.get<0>()) ++report_.items_unaccounted;
    }
    if (self.does == kind::receive) {
      const auto received = co_await as_result(with_timeout(self.time, numbers_.receive()));
      if (received) --report_.items_unaccounted;
    }
    if (self.does == kind::buffer) {
      const unique_buffer held = co_await with_timeout(self.time, pool_.acquire());
      co_await sleep_for(self.time);
    }
    if (self.does == kind::set) co_await use_a_set(self.time);
  }

  task<> use_a_set(duration time) {
    channel<int> requests(0);
    channel<int> responses(1);
    completion_set<5> set;
    auto asked = set.start(exchange(requests, responses, 1));
    auto alarm = set.start(sleep_for(time));
    auto slow_to_stop = set.start(shield(sleep_for(2s)));
    auto two = set.start(gate::successes(2, asked, alarm, slow_to_stop));
    co_await set.wait_some();
    moment();
    if (time > 1s && requests.try_receive()) static_cast<void>(responses.try_send(2));
    while (two.is_active()) co_await set.wait_some();
    two.consume();
    if (time > 2s) co_await set.drain();
  }

  task<> with_children(const node& self) {
    const std::size_t first = self.children.front();
    const std::size_t second = self.children.back();
    if (self.does == kind::sequence) {
      co_await call(first);
      moment();
      co_await call(second);
    } else if (self.does == kind::all) {
      co_await when_all(call(first), call(second));
    } else if (self.does == kind::free_scope) {
      async_scope jobs;
      auto kept = jobs.get_token().spawn_future(call(first));
      static_cast<void>(jobs.get_token().spawn_future(call(second)));
      co_await jobs.join();
    } else {
      co_await with_scope([&](scope& inside) { return scope_body(inside, self); });
    }
  }

  task<> scope_body(scope& inside, const node& self) {
    if (self.does == kind::any) {
      co_await when_any(inside, call(self.children.front()), call(self.children.back()));
      co_return;
    }
    inside.spawn(call(self.children.front()));
    moment();
    auto second = inside.spawn_future(call(self.children.back()));
    if (self.does == kind::stopped_scope) {
      co_await sleep_for(self.time);
      inside.request_stop();
    }
    if (self.does != kind::scope) co_await std::move(second);
  }

  task<> around_child(const node& self) {
    const std::size_t first = self.children.front();
    if (self.does == kind::race) co_await race(call(first), call(self.children.back()));
    if (self.does == kind::timeout) co_await with_timeout(self.time, call(first));
    if (self.does == kind::shield) co_await shield(call(first));
    if (self.does == kind::locked) {
      const auto guard = co_await with_timeout(self.time, lock_.lock());
      co_await call(first);
    }
    if (self.does == kind::swallow || self.does == kind::clean_up) {
      auto work = co_await as_result(call(first));
      moment();
      if (self.does == kind::swallow) co_return;
      co_await shield(call(self.children.back()));
      work.value();
    }
  }

  const std::vector<node>& nodes_;
  int cancel_at_;
  scope* outermost_ = nullptr;
  std::vector<int> runs_;
  std::vector<int> live_below_;
  std::shared_ptr<int> frame_token_ = std::make_shared<int>();
  channel<int> numbers_{"numbers", 1};
  mutex lock_{"lock"};
  buffer_pool pool_{"pool", 8, 1};
  report report_;
};

random_program::random_program(std::uint32_t seed) {
  std::mt19937 random(seed);
  grow(random, 4, 0);
}

std::size_t random_program::grow(std::mt19937& random, int depth, std::size_t parent) {
  constexpr auto leaves = static_cast<unsigned>(kind::sequence);
  constexpr auto kinds = static_cast<unsigned>(kind::locked) + 1;
  const std::size_t index = nodes_.size();
  const bool is_leaf = depth == 0 || (index != 0 && random() % 5 == 0);
  const auto does =
      static_cast<kind>(is_leaf ? random() % leaves : leaves + random() % (kinds - leaves));
  // Few distinct times, so that many things happen at the same instant.
  nodes_.push_back({does, std::chrono::seconds(random() % 4), {}, parent});
  for (int child = 0; !is_leaf && child < 2; ++child) {
    const std::size_t grown = grow(random, depth - 1, index);
    nodes_[index].children.push_back(grown);
  }
  return index;
}

random_program::report random_program::run(int cancel_at,
                                           std::optional<std::uint64_t> schedule) const {
  return execution(nodes_, cancel_at).run(schedule);
}

}  // namespace orrery::testing
