// A server that is stopped while it cooks for one guest, and another
// sits idle.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> cook(orrery::stream& table, std::string dish) {
  co_await orrery::sleep_for(2s);
  co_await table.send_all("your " + dish + "\n");
}

orrery::task<> wait_on(orrery::stream_socket table) {
  table.set_name("table");
  orrery::buffered_reader orders(table);
  for (std::string dish; co_await orders.read_line(dish);)
    co_await orrery::shield(cook(table, dish));
}

orrery::task<> open_up(orrery::listener& door, orrery::scope& tables) {
  for (;;) tables.spawn(wait_on(co_await door.accept()));
}

orrery::task<> serve(orrery::listener& door, orrery::scope& tables) {
  tables.spawn(open_up(door, tables));
  co_await orrery::sleep_for(
      1s);  // a real server waits for Ctrl-C here
  tables.request_stop();
}

orrery::task<> guest(orrery::address where, std::string name,
                     std::string order) {
  orrery::stream_socket cafe = co_await orrery::connect(where);
  cafe.set_name(name + "'s end");
  co_await cafe.send_all(order);
  orrery::buffered_reader replies(cafe);
  for (std::string reply; co_await replies.read_line(reply);)
    orrery::print("{} gets {}", name, reply);
  orrery::print("{} is shown out", name);
}

orrery::task<> evening() {
  orrery::listener door(orrery::address::loopback());
  door.set_name("door");
  co_await orrery::when_all(
      orrery::with_scope("tables",
                         [&door](orrery::scope& tables) {
                           return serve(door, tables);
                         }),
      guest(door.local_address(), "hungry", "soup\n").named("hungry"),
      guest(door.local_address(), "idle", "").named("idle"));
}

int main() {
  orrery::run(evening(), {.clock = orrery::clock::simulated});
}
