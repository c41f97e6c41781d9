// chat_server PORT [ADDRESS]: each line that a client sends goes to all the others, until Ctrl-C.
//
// Try it with `nc 127.0.0.1 PORT` in two terminals.
#include <orrery/orrery.hpp>
#include <set>
#include <string>

#include "serving.hpp"

using namespace std::chrono_literals;

using outbox = orrery::channel<std::string>;

class room {
 public:
  // A guest is in the room for as long as this lives, however its task ends.
  class seat {
   public:
    explicit seat(room& joined)
        : room_(&joined), name_(fmt::format("guest {}", ++joined.arrivals_)) {
      joined.outboxes_.insert(&lines);
      tell(lines, fmt::format("* you are {}\n", name_));
      tell_others(fmt::format("* {} has joined\n", name_));
    }
    seat(const seat&) = delete;
    seat& operator=(const seat&) = delete;
    ~seat() {
      room_->outboxes_.erase(&lines);
      tell_others(fmt::format("* {} has left\n", name_));
    }

    void say(std::string line) {
      // One guest must not be able to steer the terminals of the others.
      unsigned char before = 0;
      for (char& each : line) {
        const auto byte = static_cast<unsigned char>(each);
        // In UTF-8, the second set of control characters is 0xc2 and then 0x80 to 0x9f.
        if (byte < ' ' || byte == 127 || (before == 0xc2 && byte < 0xa0)) each = '?';
        before = byte;
      }
      tell_others(fmt::format("{}: {}\n", name_, line));
    }

    outbox lines{256};

   private:
    // Nobody waits for a slow reader. One whose outbox is full is shown the door.
    static void tell(outbox& guest, const std::string& line) {
      if (!guest.try_send(line)) guest.close();
    }
    void tell_others(const std::string& line) {
      for (outbox* other : room_->outboxes_) {
        if (other != &lines) tell(*other, line);
      }
    }

    room* room_;
    std::string name_;
  };

 private:
  std::set<outbox*> outboxes_;
  int arrivals_ = 0;
};

orrery::task<> listen_to(orrery::stream& guest, room::seat& seat) {
  orrery::buffered_reader reader(guest, 1024);
  for (std::string line; co_await reader.read_line(line);) {
    seat.say(line);
    co_await orrery::yield();  // so that a pasted page does not fill every outbox in one turn
  }
}

// The shield lets a line that has begun go out whole.
orrery::task<> speak_to(orrery::stream& guest, outbox& lines) {
  while (const auto line = co_await lines.next())
    co_await orrery::shield(orrery::with_timeout(5s, guest.send_all(*line)));
}

orrery::task<> host(orrery::connection guest, room& chat) {
  room::seat seat(chat);
  const auto ended =
      co_await orrery::as_result(orrery::race(listen_to(guest, seat), speak_to(guest, seat.lines)));
  if (ended.cancelled())
    co_await orrery::shield(orrery::with_timeout(1s, guest.send_all("* the server is stopping\n")));
  co_await orrery::shield(guest.shutdown(1s));
}

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) throw std::invalid_argument("usage: chat_server PORT [ADDRESS]");
  room chat;
  orrery::run(serve(address_to_serve(argv[1], argv[2]),
                    [&chat](orrery::connection guest) { return host(std::move(guest), chat); }));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
