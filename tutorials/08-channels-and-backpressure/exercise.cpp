// Two bakers put three loaves each on one shelf. The quick one closes
// it on going home, and the slow one has nowhere to put the rest.
//
// Have all six loaves sold. The shelf holds two, and both bakers still
// work at the same time.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> bake(orrery::channel<int>& shelf,
                    std::chrono::seconds each) {
  for (int loaf = 1; loaf <= 3; ++loaf) {
    co_await orrery::sleep_for(each);
    co_await shelf.send(loaf);
  }
  shelf.close();
}

orrery::task<> bakers(orrery::channel<int>& shelf) {
  co_await orrery::when_all(bake(shelf, 1s).named("quick"),
                            bake(shelf, 2s).named("slow"));
}

orrery::task<> sell(orrery::channel<int>& shelf) {
  int sold = 0;
  while (co_await shelf.next()) ++sold;
  orrery::print("sold {} loaves", sold);
}

orrery::task<> morning() {
  orrery::channel<int> shelf("shelf", 2);
  co_await orrery::when_all(bakers(shelf), sell(shelf));
}

int main() {
  orrery::run(morning(), {.clock = orrery::clock::simulated});
}
