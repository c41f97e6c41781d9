// The first to end wins. The losers are cancelled, and drained.
#include <orrery/orrery.hpp>

#include <system_error>

using namespace std::chrono_literals;

orrery::task<int> bus() {
  co_await orrery::sleep_for(5s);
  co_return 42;
}

orrery::task<int> tram() {
  co_await orrery::sleep_for(2s);
  co_return 7;
}

orrery::task<> commute() {
  auto first = co_await orrery::race(bus(), tram());
  if (auto line = first.get<0>()) orrery::print("bus {}", *line);
  if (auto line = first.get<1>()) orrery::print("tram {}", *line);

  try {
    const int line = co_await orrery::with_timeout(3s, bus());
    orrery::print("home by bus {}", line);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::timed_out) throw;
    orrery::print("home on foot");
  }
}

int main() {
  orrery::run(commute(), {.clock = orrery::clock::simulated});
}
