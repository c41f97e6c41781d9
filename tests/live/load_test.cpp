// A busy server, and viewers that behave badly.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>
#include <span>

#include "attach/processes.hpp"
#include "live/running.hpp"
#include "live/sight.hpp"
#include "orrery/core/sanitizer.hpp"
#include "replay/chunks.hpp"
#include "support/text.hpp"

namespace orrery::testing {
namespace {

constexpr std::size_t mebibyte = 1U << 20U;

class echo_clients {
 public:
  explicit echo_clients(running& server) {
    server.await("\n");
    const std::string said = server.output();
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port =
        htons(static_cast<std::uint16_t>(std::stoi(said.substr(said.rfind(':') + 1))));
    for (int& each : sockets_) {
      each = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
      REQUIRE(::connect(each, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    }
  }
  echo_clients(const echo_clients&) = delete;
  echo_clients& operator=(const echo_clients&) = delete;
  ~echo_clients() { hang_up(sockets_.size()); }

  // Each makes this many requests, and requires the right answer to every one.
  void ask(int rounds) {
    bool all_answered = true;
    for (int round = 0; round < rounds && all_answered; ++round) {
      ++asked_;
      for (const int each : open()) ::send(each, &asked_, sizeof asked_, MSG_NOSIGNAL);
      for (const int each : open()) {
        std::uint64_t answer = 0;
        ::recv(each, &answer, sizeof answer, MSG_WAITALL);
        all_answered = all_answered && answer == asked_;
      }
    }
    REQUIRE(all_answered);
  }

  void hang_up(std::size_t count) {
    for (; count > 0 && open_ > 0; --count) ::close(sockets_[--open_]);
  }

  [[nodiscard]] std::span<const int> open() const { return {sockets_.data(), open_}; }

 private:
  std::array<int, 16> sockets_{};
  std::size_t open_ = sockets_.size();
  std::uint64_t asked_ = 0;
};

std::size_t memory_of(const running& process) {
  const std::string status = read_file("/proc/" + process.pid() + "/status");
  return std::stoul(status.substr(status.find("RssAnon:") + 8)) * 1024;
}

[[maybe_unused]] std::size_t connections_in(const sight& seen) {
  return static_cast<std::size_t>(std::ranges::count_if(seen.now.tasks, [&](const auto& each) {
    return replay::waiting_for(seen.run, seen.now, each.second).find("bytes from") !=
           std::string::npos;
  }));
}

// A viewer in a process of its own, which stops as soon as it has attached. If it is continued, it
// saves its trace once that has a gap and is whole again.
class stopped_viewer {
 public:
  stopped_viewer(pid_t watched, const std::filesystem::path& file) : id_(::fork()) {
    if (id_ == 0) {
      ::close_range(3, ~0U, 0);  // the clients' sockets
      ::_exit(watch(watched, file) ? 0 : 1);
    }
    int status = 0;
    REQUIRE(::waitpid(id_, &status, WUNTRACED) == id_);
    REQUIRE(WIFSTOPPED(status));
  }
  stopped_viewer(const stopped_viewer&) = delete;
  stopped_viewer& operator=(const stopped_viewer&) = delete;
  ~stopped_viewer() { end_with(SIGKILL); }

  // Gives its exit status.
  int end_with(int signal) {
    int status = -1;
    if (id_ > 0 && ::kill(id_, signal) == 0) ::waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

 private:
  static bool watch(pid_t watched, const std::filesystem::path& file) noexcept {
    const attach::link viewer(watched, {.keep = mebibyte / 4});
    viewer.wait_until_caught_up();
    std::raise(SIGSTOP);
    // A chunk out of sequence is the gap. To replay it all at every look would take too long.
    const bool has_recovered = eventually([&] {
      const attach::link::capture taken = viewer.take_capture();
      const replay::chunked_file chunks = replay::split_into_chunks(taken.trace, "live");
      std::map<std::uint32_t, std::uint32_t> counts;
      return taken.state.has_caught_up && std::ranges::any_of(chunks.chunks, [&](const auto& each) {
               return each.header.thread != trace::appendix_thread &&
                      each.header.sequence != counts[each.header.thread]++;
             });
    });
    write_file(file, viewer.take_capture().trace);
    return has_recovered;
  }

  pid_t id_;
};

struct busy_server {
  running server{{build_folder() / "examples/echo_server", "0"}};
  echo_clients clients{server};
  temporary_folder scratch;
};

}  // namespace

TEST_CASE("a viewer that falls behind sees a gap, and then no task that ended inside it") {
  const temporary_folder scratch;
  running subject({live_subject(), "flood", scratch / "begin"});
  subject.await();
  stopped_viewer viewer(subject.id(), scratch / "t.orr");
  write_file(scratch / "begin", "");
  subject.await("done\n");
  REQUIRE(viewer.end_with(SIGCONT) == 0);
  const sight seen(read_file(scratch / "t.orr"));
  CHECK_FALSE(seen.run.history().gaps.empty());
  CHECK_FALSE(seen.now.in_doubt());
  CHECK(seen.task("chatter") == nullptr);
  CHECK_THAT(seen.wait_of("flood"), has("a timer"));
}

#ifdef NDEBUG  // unoptimised, a server takes minutes to make this many events
TEST_CASE_METHOD(busy_server,
                 "a stopped viewer costs no request and bounded memory, and then sees a gap and "
                 "the right state") {
  int rounds = 0;  // that make a mebibyte of events
  for (const attach::link meter(server.id(), {.keep = SIZE_MAX}); meter.state().size < mebibyte;
       rounds += 20)
    clients.ask(20);

  stopped_viewer viewer(server.id(), scratch / "t.orr");
  clients.ask(6 * rounds);
  const std::size_t memory = memory_of(server);
  clients.ask(5 * rounds);
  CHECK(memory_of(server) < memory + 3 * mebibyte);

  clients.hang_up(10);  // which the viewer does not see
  REQUIRE(eventually([&] {
    const attach::link other(server.id());
    other.wait_until_caught_up();
    return connections_in(sight(other)) == 6;
  }));
  REQUIRE(viewer.end_with(SIGCONT) == 0);
  const sight seen(read_file(scratch / "t.orr"));
  CHECK_FALSE(seen.run.history().gaps.empty());
  CHECK_THAT(seen.run.caveat(), has("Events were lost"));
  CHECK_FALSE(seen.now.in_doubt());
  CHECK(connections_in(seen) == 6);
}
#endif

TEST_CASE_METHOD(
    busy_server,
    "viewers that are killed or send garbage cost no request, and leave nothing behind") {
  std::mt19937 random(1);
  const auto misbehave = [&] {
    {
      const stopped_viewer killed(server.id(), scratch / "never.orr");
      clients.ask(10);
    }
    // Noise from the first byte; noise after a proper start; and half of a request.
    for (const std::size_t sound : {std::size_t{0}, sizeof(trace::wire::request), std::size_t{8}}) {
      std::string garbage(trace::wire::bytes_of(trace::wire::request{}).substr(0, sound));
      while (sound != 8 && garbage.size() < 100'000) garbage += static_cast<char>(random());
      const int socket = attach::connect_to(server.id());
      ::send(socket, garbage.data(), garbage.size(), MSG_NOSIGNAL);
      clients.ask(3);
      ::close(socket);
    }
  };
  const auto descriptors = [&] {
    return std::distance(std::filesystem::directory_iterator("/proc/" + server.pid() + "/fd"), {});
  };
  clients.ask(1);
  const auto at_first = descriptors();
  const auto memory_after = [&](int visits) {
    for (int visit = 0; visit < visits; ++visit) {
      misbehave();
      REQUIRE(eventually([&] { return descriptors() == at_first; }));
    }
    return memory_of(server);
  };
  const std::size_t memory = memory_after(5);
  // AddressSanitizer grows by itself with every thread. There the exit's leak check is the test.
  if (!detail::has_address_sanitizer()) CHECK(memory_after(20) < memory + mebibyte);
  clients.hang_up(clients.open().size());
  server.send_signal(SIGTERM);
  CHECK(server.wait().succeeded());
}

}  // namespace orrery::testing
