// Programs that have to be processes of their own: they hang, abort, or are stopped from outside.
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <orrery/orrery.hpp>
#include <string_view>
#include <thread>

using namespace std::chrono_literals;
using orrery::task;

namespace {

task<> auditor(orrery::channel<int>& receipts) {
  (void)co_await receipts.receive();  // the auditor's wait
}

task<> manager(orrery::mutex& ledger, orrery::channel<int>& receipts) {
  const auto held = co_await ledger.lock();
  const auto audit = [&receipts](orrery::scope& office) -> task<> {
    office.spawn(auditor(receipts));
    co_return;
  };
  co_await orrery::with_scope("audit", audit);  // the manager's wait
}

task<> clerk(orrery::mutex& ledger, orrery::channel<int>& receipts) {
  const auto held = co_await ledger.lock();  // the clerk's wait
  co_await receipts.send(1);
}

// On the simulated clock it ends at once.
task<> idle_and_stop(orrery::scope& all) {
  co_await orrery::sleep_for(10ms);
  for (int turn = 0; turn < 8; ++turn) co_await orrery::yield();
  orrery::print("ready");
  co_await orrery::sleep_for(1h);
  all.request_stop();
}

task<> cycle(orrery::scope& all) {
  auto& ledger = all.make<orrery::mutex>("ledger");
  auto& receipts = all.make<orrery::channel<int>>("receipts", 1);
  all.spawn(manager(ledger, receipts));
  all.spawn(clerk(ledger, receipts));
  co_await idle_and_stop(all);
}

task<> look_up(orrery::channel<int>& database) {
  (void)co_await database.receive();  // the stuck request
}

task<> serve(orrery::stream_socket client, orrery::channel<int>& database) {
  std::string request(1, ' ');
  while (co_await client.receive(request) != 0) co_await look_up(database);  // an idle connection
}

// 10,000 idle connections, if the limit on descriptors allows, and one more with a request.
task<> crowd(orrery::scope& all) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  const auto pairs = std::min<rlim_t>(5'000, (files.rlim_max - 100) / 2);

  auto& database = all.make<orrery::channel<int>>("database", 1);
  auto [busy, client] = orrery::socket_pair();
  for (rlim_t number = 0; number < pairs; ++number) {
    auto [near, far] = orrery::socket_pair();
    all.spawn(serve(std::move(near), database));
    all.spawn(serve(std::move(far), database));
  }
  all.spawn(serve(std::move(busy), database));
  co_await client.send_all("?");
  co_await idle_and_stop(all);
}

task<> unjoined(orrery::scope& /*all*/) {
  orrery::async_scope jobs("jobs");
  jobs.spawn([]() -> task<> { co_await orrery::sleep_for(1s); });
  co_return;
}

// Stops the whole process in the middle of a turn, which is in the middle of a drain.
task<> stopped(orrery::scope& all) {
  all.spawn([]() -> task<> {
    (void)co_await orrery::as_result(orrery::sleep_for(1h));
    orrery::print("ready");
    std::raise(SIGSTOP);
    co_await orrery::shield(orrery::sleep_for(50ms));
  });
  co_await orrery::sleep_for(50ms);
  all.request_stop();
}

task<> hang(orrery::scope& /*all*/) {
  orrery::print("ready");
  std::this_thread::sleep_for(1h);
  co_return;
}

task<> retry(orrery::scope& all) {
  all.request_stop();
  for (int attempt = 0; attempt < 100; ++attempt) {
    try {
      co_await orrery::sleep_for(1s);
    } catch (...) {  // NOLINT(bugprone-empty-catch): that is the mistake
    }
  }
  std::_Exit(0);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::pair<std::string_view, task<> (*)(orrery::scope&)> programs[] = {
      {"cycle", cycle},     {"crowd", crowd}, {"unjoined", unjoined},
      {"stopped", stopped}, {"hang", hang},   {"retry", retry}};
  for (const auto& [name, body] : programs) {
    if (name == arguments[1]) orrery::run(orrery::with_scope("all", body));
  }
}
