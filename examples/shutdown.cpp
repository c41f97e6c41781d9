// shutdown() cancels every wait, and run() returns only after each task has unwound.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> serve(std::string name) {
  try {
    co_await orrery::sleep_for(24h);
  } catch (const orrery::cancelled&) {
    orrery::print("{} is stopping", name);
    throw;
  }
}

orrery::task<> shut_down_soon(orrery::scheduler& scheduler) {
  co_await orrery::sleep_for(100ms);
  orrery::print("shutting down");
  scheduler.shutdown();  // any thread may call this
}

int main() {
  orrery::scheduler scheduler;
  serve("mail").start(scheduler);
  serve("web").start(scheduler);
  shut_down_soon(scheduler).start(scheduler);
  scheduler.run();
  orrery::print("every task has unwound");
}
