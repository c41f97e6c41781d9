// With several senders, whoever waits for them all closes the channel.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> bake(orrery::channel<int>& shelf,
                    std::chrono::seconds each) {
  for (int loaf = 1; loaf <= 3; ++loaf) {
    co_await orrery::sleep_for(each);
    co_await shelf.send(loaf);
  }
}

orrery::task<> bakers(orrery::channel<int>& shelf) {
  co_await orrery::when_all(bake(shelf, 1s).named("quick"),
                            bake(shelf, 2s).named("slow"));
  shelf.close();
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
