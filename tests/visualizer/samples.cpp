// The programs whose traces the visualizer's tests show. The argument names the one to run.
#include <chrono>
#include <map>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>

using namespace std::chrono_literals;
using orrery::task;

namespace {

task<> steep() {
  co_await orrery::sleep_for(1s);
}

task<> brew() {
  orrery::watch("cups", 2);
  co_await steep();
  orrery::print("100% ready %s %n ##tea");
}

task<> one_task() {
  auto later = brew();
  orrery::mark("called, not started");
  co_await std::move(later);
}

task<> download() {
  co_await orrery::sleep_for(10s);
}

task<> flush_to_disk() {
  co_await orrery::sleep_for(300ms);
  orrery::print("journal is safe");
}

task<> journal() {
  auto written = co_await orrery::as_result(orrery::sleep_for(10s));
  co_await orrery::shield(flush_to_disk());
  std::move(written).value();
}

task<> store(orrery::scope& storage) {
  storage.spawn(journal());
  storage.spawn(download());
  co_return;
}

task<> backup() {
  co_await orrery::with_scope("storage", store);
}

task<> serve(orrery::scope& server) {
  server.spawn(download());
  server.spawn(backup());
  co_await orrery::sleep_for(1s);
  server.request_stop();
}

task<> drain() {
  co_await orrery::with_scope("server", serve);
}

task<> worker(int number) {
  co_await orrery::sleep_for(number % 7 * 100ms + 100ms);
  co_await orrery::sleep_for(1s);
}

task<> crowd(int size) {
  co_await orrery::with_scope("workers", [size](orrery::scope& workers) -> task<> {
    for (int number = 0; number < size; ++number) workers.spawn(worker(number));
    co_return;
  });
}

task<> big_drain() {
  co_await orrery::with_scope("server", [](orrery::scope& server) -> task<> {
    for (int number = 0; number < 10'000; ++number) {
      server.spawn(number == 5'000 ? journal() : download());
    }
    co_await orrery::sleep_for(1s);
    server.request_stop();
  });
}

task<> reconcile_the_quarterly_accounts_of_every_regional_office_with_the_central_ledger() {
  co_await orrery::sleep_for(1s);
  throw std::runtime_error(
      "the ledger of the north-western office is out by 3% ##1 (Квартал, été)");
}

task<> long_names() {
  const auto body = [](orrery::scope& audit) -> task<> {
    audit.spawn(
        reconcile_the_quarterly_accounts_of_every_regional_office_with_the_central_ledger());
    audit.spawn(
        reconcile_the_quarterly_accounts_of_every_regional_office_with_the_central_ledger());
    audit.spawn(journal());
    co_return;
  };
  std::ignore = co_await orrery::as_result(orrery::with_scope(
      "the 100% ##complete audit of everything that the company has ever bought or sold", body));
}

task<int> fetch(std::chrono::milliseconds time) {
  co_await orrery::sleep_for(time);
  co_return 1;
}

task<> fetch_twice() {
  co_await fetch(10ms);
  co_await fetch(10ms);
}

task<> races(orrery::scope& mirrors) {
  co_await orrery::when_any(mirrors, fetch(100ms), fetch(900ms));
  co_await orrery::race(fetch(100ms), fetch(200ms));
  std::ignore = co_await orrery::as_result(orrery::with_timeout(50ms, fetch(1s)));
}

task<> compress() {
  co_await orrery::offload([] { return 1; });
}

task<> threads() {
  co_await orrery::when_all(compress(), compress());
}

task<> read_zeros(orrery::file& zeros, orrery::unique_buffer block) {
  for (;;) co_await zeros.read_at(0, block);
}

// A scope is stopped while the kernel has a buffer of each of its tasks.
task<> kernel() {
  orrery::buffer_pool blocks("blocks", 4096, 3);
  orrery::file zeros = co_await orrery::file::open("/dev/zero");
  co_await orrery::with_scope("readers", [&](orrery::scope& readers) -> task<> {
    for (int count = 0; count < 2; ++count) readers.spawn(read_zeros(zeros, blocks.try_acquire()));
    co_await orrery::yield();
    readers.request_stop();
  });
}

task<> gates() {
  orrery::completion_set<6> set{"replicas"};
  auto first = set.start(orrery::sleep_for(100ms));
  auto second = set.start(orrery::sleep_for(200ms));
  auto third = set.start(orrery::sleep_for(900ms));
  auto quorum = set.start(orrery::gate::successes(2, first, second, third));
  auto everyone = set.start(orrery::gate::successes(3, first, second, third));
  while (quorum.is_active()) co_await set.wait_some();
  third.cancel();
  co_await orrery::sleep_for(100ms);
  orrery::mark("one met, one failed");
  co_await set.drain();
}

class handshake final : public orrery::composite<> {
 public:
  [[nodiscard]] const char* label() const noexcept override { return "handshake"; }

 private:
  void advance(orrery::wake why) override {
    why == orrery::wake::start ? continue_after(pause_, orrery::sleep_for(1s)) : succeed();
  }

  orrery::child<decltype(orrery::sleep_for(1s))> pause_;
};

task<> hidden_child() {
  orrery::completion_set<64> set{"peers"};
  auto greeting = set.start(handshake());
  orrery::mark("under way");
  co_await set.wait_all();
  greeting.finish();
}

struct plant {
  orrery::buffer_pool packets{"packets", 64, 4};
  orrery::channel<orrery::unique_buffer> belt{"belt", 2};
  orrery::mutex ledger{"ledger"};
};

task<> produce(plant& shared) {
  co_await shared.belt.send(co_await shared.packets.acquire());
}

task<> consume(plant& shared) {
  const auto guard = co_await shared.ledger.lock();
  co_await orrery::sleep_for(1s);
  orrery::mark("all are queued");
  for (int item = 0; item < 2; ++item) co_await shared.belt.receive();
}

task<> channels() {
  plant shared;
  co_await orrery::when_all(produce(shared), produce(shared), produce(shared), produce(shared),
                            consume(shared), consume(shared));
}

task<> two_schedulers() {
  orrery::scheduler other;
  auto busy = other.keep_alive();
  const std::jthread thread([&] { other.run(); });
  orrery::async_scope jobs{"jobs"};
  jobs.spawn_on(other, fetch_twice());
  jobs.spawn(fetch_twice());
  co_await jobs.join();
  busy.reset();
}

task<> cook(orrery::mutex& first, orrery::mutex& second) {
  const auto one = co_await first.lock();
  co_await orrery::sleep_for(1s);
  const auto both = co_await second.lock();
}

task<> wait_on_tables() {
  try {
    co_await orrery::sleep_for(1h);
  } catch (...) {  // NOLINT(bugprone-empty-catch): that is the mistake
  }
}

task<> mistakes(orrery::scope& kitchen) {
  auto& pan = kitchen.make<orrery::mutex>("pan");
  auto& spoon = kitchen.make<orrery::mutex>("spoon");
  (void)wait_on_tables().named("forgotten");
  kitchen.spawn(cook(pan, spoon).named("chef"));
  kitchen.spawn(cook(spoon, pan).named("baker"));
  kitchen.spawn(cook(pan, spoon).named("apprentice"));
  kitchen.spawn(wait_on_tables().named("waiter"));
  co_await orrery::sleep_for(3s);
  kitchen.request_stop();
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, task<> (*)()> samples{
      {"one", one_task},
      {"drain", drain},
      {"dozen", [] { return crowd(10); }},
      {"thousand", [] { return crowd(1000); }},
      {"big-drain", big_drain},
      {"long-names", long_names},
      {"races", []() -> task<> { co_await orrery::with_scope("mirrors", races); }},
      {"threads", threads},
      {"schedulers", two_schedulers},
      {"kernel", kernel},
      {"gates", gates},
      {"mistakes", []() -> task<> { co_await orrery::with_scope("kitchen", mistakes); }},
      {"hidden-child", hidden_child},
      {"channels", channels}};
  if (count != 2) return 2;
  orrery::run(samples.at(arguments[1])());
}
