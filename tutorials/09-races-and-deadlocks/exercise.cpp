// There is one seat left. The owl gets to the counter just as the fox's
// payment goes through. Run it, and all is well: but under another
// schedule, both of them get the seat.
//
// Make it right under every schedule. Nobody pays without getting a
// seat, and the owl still comes after exactly 1 s.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

struct theatre {
  int seats = 1;
};

orrery::task<> pay() {
  co_await orrery::sleep_for(1s);
}

orrery::task<> book(theatre& globe) {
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
