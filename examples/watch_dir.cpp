// watch_dir DIR: prints each change in a folder and below it, until Ctrl-C.
#include <orrery/orrery.hpp>

#include <csignal>
#include <stdexcept>

orrery::task<> report(orrery::recursive_watcher& tree) {
  for (;;) {
    const orrery::file_change change = co_await tree.next();
    // A name may hold a newline or a terminal's escape codes, which {:?} spells out.
    orrery::print("{} {}{:?}", to_string(change.kind()), change.is_folder() ? "folder " : "",
                  change.path().native());
  }
}

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: watch_dir DIR");
  orrery::signal_set signals{SIGINT, SIGTERM};
  orrery::recursive_watcher tree(arguments[1]);
  orrery::print("watching {}", arguments[1]);
  orrery::run(orrery::race(report(tree), signals.next()));
  orrery::print("stopped");
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "watch_dir: {}\n", error.what());
  return 1;
}
