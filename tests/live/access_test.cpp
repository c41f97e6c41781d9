// Who may attach, from where, and with which version.
#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "attach/processes.hpp"
#include "cli/desk.hpp"
#include "live/running.hpp"
#include "live/sight.hpp"

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

constexpr uid_t owner = 60001;
constexpr uid_t stranger = 60002;

words as_user(uid_t user, const words& command) {
  const std::string number = std::to_string(user);
  words all{"setpriv", "--reuid",        number,        "--regid",
            number,    "--clear-groups", "--pdeathsig", "KILL"};
  all.insert(all.end(), command.begin(), command.end());
  return all;
}

// Says so if the machine can't run this, and the test is to be skipped.
bool is_possible(const words& command) {
  const bool works = ::geteuid() == 0 && run_program({command}).exit.succeeded();
  if (!works) WARN("SKIPPED: this test needs root, and the right to run " << command.front());
  return works;
}

// The build tree may be in a folder that other users can't enter.
std::string copy_for_all(const fs::path& program, const temporary_folder& folder) {
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::copy_file(program, folder / program.filename());
  fs::permissions(folder / program.filename(), fs::perms::others_exec | fs::perms::others_read,
                  fs::perm_options::add);
  return folder / program.filename();
}

sockaddr_un address_of(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

std::vector<std::pair<fs::path, std::string>> descriptors_of(const running& subject) {
  std::vector<std::pair<fs::path, std::string>> all;
  for (const auto& each : fs::directory_iterator("/proc/" + subject.pid() + "/fd"))
    all.emplace_back(each, fs::read_symlink(each));
  return all;
}

// As if the file's mode did not keep it out. True if the process itself then turns it away.
bool is_turned_away(uid_t user, const fs::path& door) {
  fs::permissions(door, fs::perms::all);
  const int file = ::open(door.c_str(), O_PATH);
  const sockaddr_un address = address_of(fmt::format("/proc/self/fd/{}", file));
  const pid_t child = ::fork();
  if (child == 0) {
    const int socket = ::socket(AF_UNIX, SOCK_STREAM, 0);
    std::array<char, 256> answer{};
    const bool has_answer =
        ::setuid(user) == 0 &&
        ::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
        ::recv(socket, answer.data(), answer.size(), MSG_WAITALL) > 0;
    const std::string_view text(answer.data(), answer.size());
    ::_exit(has_answer && text.find("only its own user and root") != std::string_view::npos ? 0
                                                                                            : 1);
  }
  ::close(file);
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace

TEST_CASE("a process listens on a Unix socket, and on no other") {
  running subject({live_subject(), "crowd", "1"});
  subject.await();
  const std::string unix_sockets = read_file("/proc/" + subject.pid() + "/net/unix");
  int sockets = 0;
  for (const auto& [path, target] : descriptors_of(subject)) {
    // One that the test runner handed down is not the subject's doing.
    std::error_code not_ours;
    if (!target.starts_with("socket:[") ||
        fs::read_symlink("/proc/self/fd" / path.filename(), not_ours) == target)
      continue;
    ++sockets;
    CHECK_THAT(unix_sockets, has(" " + target.substr(8, target.size() - 9) + " "));
  }
  CHECK(sockets == 1);
}

TEST_CASE("a process serves its own user and root, and refuses another user") {
  if (!is_possible(as_user(owner, {"true"}))) return;
  const temporary_folder shared;
  const std::string command = copy_for_all(build_folder() / "bin/orrery", shared);
  running subject(as_user(owner, {copy_for_all(live_subject(), shared), "crowd", "1"}));
  subject.await();

  const words state{command, "state", "--pid", subject.pid()};
  CHECK_THAT(run_program({state}).output, has("reader"));
  CHECK_THAT(run_program({as_user(owner, state)}).output, has("reader"));
  const program_result refused = run_program({as_user(stranger, state)});
  CHECK(refused.exit.status == 2);
  CHECK_THAT(refused.errors, has("only its own user and root may attach"));
  CHECK_THAT(run_program({as_user(stranger, {command, "ps"})}).output, !has("live_subject"));

  const auto descriptors = descriptors_of(subject);
  const auto door = std::ranges::find_if(descriptors, [](const auto& each) {
    return each.second.ends_with("(deleted)") && fs::is_socket(each.first);
  });
  REQUIRE(door != descriptors.end());
  CHECK(is_turned_away(stranger, door->first));
}

TEST_CASE_METHOD(desk,
                 "root attaches to another user's process in namespaces of its own, with no home") {
  words contained{"unshare", "--mount", "--pid", "--net", "--fork", "--kill-child", "--mount-proc"};
  words in_user_namespace = as_user(owner, contained);
  in_user_namespace.emplace_back("--map-root-user");
  const bool has_user_namespace = GENERATE(false, true);
  if (has_user_namespace) contained = in_user_namespace;
  contained.insert(contained.end(), {"sh", "-c"});
  words probe = contained;
  probe.emplace_back("mount -t tmpfs none /tmp");
  if (!is_possible(probe)) return;

  // The program is opened before /tmp is hidden, as that is where it lies.
  const temporary_folder shared;
  contained.insert(contained.end(), {"exec 3<\"$0\" && mount -t tmpfs none /tmp && mount -t tmpfs "
                                     "-o ro none /dev/shm && exec \"$@\"",
                                     copy_for_all(live_subject(), shared)});
  const words program{"/proc/self/fd/3", "crowd", "1"};
  std::ranges::copy(has_user_namespace ? program : as_user(owner, program),
                    std::back_inserter(contained));
  running container(contained, {{"HOME", std::nullopt}, {"XDG_RUNTIME_DIR", std::nullopt}});
  container.await();

  const std::string inside = std::to_string(
      std::stoi(read_file(fmt::format("/proc/{0}/task/{0}/children", container.id()))));
  CHECK_THAT(read_file("/proc/" + inside + "/status"),
             has("NSpid:\t" + inside + "\t") && has(fmt::format("Uid:\t{}", owner)));
  CHECK_THAT(output_of({"ps"}), has(inside + "  "));
  CHECK_THAT(output_of({"state", "--pid", inside}), has("an item from channel \"inbox\""));
}

TEST_CASE("with nowhere to make its socket, a program says so in one line and runs on") {
  const std::string script =
      "mount -t tmpfs -o ro none /dev/shm && mount --rbind /tmp /tmp && "
      "mount -o remount,bind,ro /tmp && exec \"$@\"";
  const words read_only{"unshare", "--mount", "sh", "-c", script, "sh"};
  words probe = read_only;
  probe.emplace_back("true");
  if (!is_possible(probe)) return;
  words command = read_only;
  command.insert(command.end(), {live_subject(), "brief"});
  const program_result result = run_program({command, {{"ORRERY_LIVE", "wait"}}});
  CHECK(result.exit.succeeded());
  CHECK(result.output == "first\nlast\n");
  CHECK(result.errors ==
        "orrery: no viewer can attach: no socket in /dev/shm or /tmp: Read-only file system.\n");
}

TEST_CASE_METHOD(desk, "a full disk ends the recording with one line, and not the program") {
  const auto on_small_disk = [&](const std::string& script) {
    return words{"unshare",
                 "--mount",
                 "sh",
                 "-c",
                 "mount -t tmpfs -o size=64k none \"$0\" && " + script,
                 folder / "disk",
                 live_subject()};
  };
  fs::create_directory(folder / "disk");
  if (!is_possible(on_small_disk("true"))) return;
  const program_result result = run_program(
      {on_small_disk(R"(ORRERY_TRACE="$0/t.orr" "$1" chatter && cp "$0/t.orr" "$0/..")")});
  CHECK(result.exit.succeeded());
  CHECK(result.output == "done\n");
  CHECK(std::ranges::count(result.errors, '\n') == 1);
  CHECK_THAT(result.errors, has("No space left on device"));
  CHECK_THAT(output_of({"info", "t.orr"}), has("could not write any more"));
}

TEST_CASE_METHOD(desk, "a program of a newer version is refused with both versions") {
  const std::string path = folder / "orrery-live-1";
  const int door = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int inside = ::open(folder.path().c_str(), O_PATH | O_CLOEXEC);
  const sockaddr_un address = address_of(fmt::format("/proc/self/fd/{}/orrery-live-1", inside));
  REQUIRE(::bind(door, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(::listen(door, 1) == 0);
  const int file = ::open(path.c_str(), O_PATH | O_CLOEXEC);

  host::process viewer(command({"state", "--pid", std::to_string(::getpid())}));
  const int connection = ::accept(door, nullptr, nullptr);
  std::string hello;
  trace::wire::append(hello, {}, trace::wire::bytes_of(trace::wire::versions{98, 99}));
  CHECK(::send(connection, hello.data(), hello.size(), MSG_NOSIGNAL) > 0);
  CHECK(viewer.wait().status == 2);
  CHECK_THAT(
      viewer.errors(),
      has(fmt::format("protocol 98 and trace format 99, and this Orrery protocol {} and format {}",
                      trace::wire::version, trace::format_version)));
  for (const int each : {door, inside, file, connection}) ::close(each);
}

}  // namespace orrery::testing
