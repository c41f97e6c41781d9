// Waiting for a message or an alarm in one task, without ever losing the message.
#include <orrery/orrery.hpp>

#include <optional>
#include <string>
#include <utility>

using namespace std::chrono_literals;

using mailbox = orrery::channel<std::string>;

orrery::task<std::optional<std::string>> receive_within(mailbox& inbox, orrery::duration limit) {
  orrery::completion_set<3> set("message or alarm");
  auto message = set.start(inbox.receive());
  auto alarm = set.start(orrery::sleep_for(limit));
  auto first = set.start(orrery::gate::success(message, alarm));
  while (first.is_active()) co_await set.wait_some();
  first.finish();

  // Look at the message only after the drain: it may have come together with the alarm.
  co_await set.drain();
  alarm.consume();
  auto received = message.finish_as_result();
  co_return std::move(received.unless_cancelled());
}

orrery::task<> read_one(mailbox& inbox) {
  while (true) {
    const auto message = co_await receive_within(inbox, 50ms);
    orrery::print(message.value_or("the alarm rang"));
    if (message) co_return;
  }
}

orrery::task<> write_late(mailbox& inbox) {
  co_await orrery::sleep_for(120ms);
  co_await inbox.send("a message came");
}

int main() {
  mailbox inbox("inbox", 1);
  orrery::run(orrery::when_all(read_one(inbox), write_late(inbox)));
}
