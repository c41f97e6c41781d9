// Four cancellations, and how long each takes to drain.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;
using orrery::sleep_for;
using orrery::task;

task<> idle() {
  co_await sleep_for(60s);
}

task<> open_tabs(orrery::scope& tabs) {
  tabs.spawn(idle().named("video"));
  co_return;
}

task<> browser() {
  co_await orrery::with_scope("tabs", open_tabs);
}

task<> editor() {
  auto typing = co_await orrery::as_result(sleep_for(60s));
  co_await orrery::shield(sleep_for(2s));  // saves the file
  typing.value();  // throws if the wait was cancelled
}

task<> desktop(orrery::scope& apps) {
  apps.spawn(browser());
  apps.spawn(editor());
  co_await sleep_for(1s);
  apps.request_stop();
}

task<> reader(orrery::channel<int>& inbox) {
  const int letter = co_await inbox.receive();
  orrery::print("got letter {}", letter);
  co_await sleep_for(60s);
}

task<> postman(orrery::scope& office, orrery::channel<int>& inbox) {
  office.spawn(reader(inbox));
  co_await sleep_for(1s);
  co_await inbox.send(7);
  office.request_stop();
}

task<> stubborn() {
  try {
    co_await sleep_for(60s);
  } catch (...) {  // takes `cancelled` too
    orrery::print("never mind");
  }
  co_await orrery::shield(sleep_for(5s));  // the next job
}

task<> repaired() {
  try {
    co_await sleep_for(60s);
  } catch (const std::exception&) {
    orrery::print("never mind");
  }
  co_await orrery::shield(sleep_for(5s));  // the next job
}

task<> boss(orrery::scope& workers) {
  workers.spawn(stubborn());
  workers.spawn(repaired());
  co_await sleep_for(1s);
  workers.request_stop();
}

task<> day() {
  co_await orrery::with_scope("apps", desktop);
  orrery::channel<int> inbox("inbox", 1);
  co_await orrery::with_scope("office", [&](orrery::scope& office) {
    return postman(office, inbox);
  });
  co_await orrery::with_scope("workers", boss);
}

int main() {
  orrery::run(day(), {.clock = orrery::clock::simulated});
}
