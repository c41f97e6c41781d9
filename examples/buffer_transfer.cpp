// A buffer goes through a channel without being copied, and has one owner at every moment.
#include <orrery/orrery.hpp>

#include <string_view>
#include <system_error>
#include <utility>

using namespace std::chrono_literals;

using buffer_channel = orrery::channel<orrery::unique_buffer>;

void show(std::string_view name, const orrery::unique_buffer& handle) {
  orrery::print("{}: {}", name, handle.is_vacant() ? "vacant" : handle.text());
}

orrery::task<> deliver(orrery::buffer_pool& pool, buffer_channel& queue) {
  orrery::completion_set<3> set("delivery");
  auto message = set.start(queue.receive());  // it borrows no destination while it waits
  auto alarm = set.start(orrery::sleep_for(50ms));
  auto first = set.start(orrery::gate::success(message, alarm));

  orrery::unique_buffer outgoing = co_await pool.acquire();
  outgoing.assign("first packet");
  co_await queue.send(std::move(outgoing));
  show("sender", outgoing);  // NOLINT(bugprone-use-after-move): a vacant handle is a valid one

  while (first.is_active()) co_await set.wait_some();
  first.finish();
  co_await set.drain();
  alarm.consume();

  orrery::unique_buffer incoming(pool);
  message.finish(incoming);
  show("receiver", incoming);
}

orrery::task<> bounce(orrery::buffer_pool& pool, buffer_channel& queue) {
  orrery::unique_buffer outgoing = co_await pool.acquire();
  outgoing.assign("second packet");
  queue.close();

  orrery::completion_set<1> set("bounce");
  auto sending = set.start(queue.send(std::move(outgoing)));
  co_await set.wait_all();
  try {
    // NOLINTNEXTLINE(bugprone-use-after-move): a failed send puts the buffer back, and then throws
    sending.finish(outgoing);
  } catch (const std::system_error& error) {
    if (error.code() != orrery::errc::closed) throw;
    show("sender, after a failed send", outgoing);
  }
}

orrery::task<> transfer() {
  orrery::buffer_pool pool("packets", 4096, 4);  // first, so that it outlives what the queue holds
  buffer_channel queue("queue", 2);
  co_await deliver(pool, queue);
  co_await bounce(pool, queue);
  orrery::print("{} of {} buffers are back in the pool", pool.available(), pool.capacity());
}

int main() {
  orrery::run(transfer());
}
