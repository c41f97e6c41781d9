// Asking tasks to stop takes no time. Waiting until they have, does.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> spinner() {
  co_await orrery::sleep_for(60s);
}

orrery::task<> download() {
  co_await orrery::sleep_for(60s);
}

orrery::task<> save_progress() {
  co_await orrery::sleep_for(2s);
  orrery::print("progress saved");
}

orrery::task<> upload() {
  auto sent = co_await orrery::as_result(orrery::sleep_for(60s));
  co_await orrery::shield(save_progress());
  sent.value();  // throws if the wait was cancelled
  orrery::print("upload complete");
}

orrery::task<> start_transfers(orrery::scope& transfers) {
  transfers.spawn(download());
  transfers.spawn(upload());
  co_return;
}

orrery::task<> sync_files() {
  co_await orrery::with_scope("transfers", start_transfers);
}

orrery::task<> user(orrery::scope& app) {
  app.spawn(spinner());
  app.spawn(sync_files());
  co_await orrery::sleep_for(1s);
  orrery::print("quit!");
  app.request_stop();
}

int main() {
  orrery::run(orrery::with_scope("app", user),
              {.clock = orrery::clock::simulated});
  orrery::print("goodbye");
}
