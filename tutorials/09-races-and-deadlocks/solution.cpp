// The lock is held from the look at `seats` until the change to it.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

struct theatre {
  int seats = 1;
  orrery::mutex counter{"counter"};
};

orrery::task<> pay() {
  co_await orrery::sleep_for(1s);
}

orrery::task<> book(theatre& globe) {
  const auto guard = co_await globe.counter.lock();
  if (globe.seats == 0) {
    orrery::print("sold out");
    co_return;
  }
  co_await pay();
  --globe.seats;
  orrery::print("booked");
}

orrery::task<> walk_in(theatre& globe) {
  co_await orrery::sleep_for(1s);
  co_await book(globe);
}

orrery::task<> evening() {
  theatre globe;
  co_await orrery::when_all(book(globe).named("fox"),
                            walk_in(globe).named("owl"));
  orrery::print("{} seats left", globe.seats);
}

int main() {
  orrery::run(evening(), {.clock = orrery::clock::simulated});
}
