// What a file's operations give, and how they fail.
#include <sys/resource.h>

#include <thread>

#include "files/rig.hpp"

namespace orrery::testing {
namespace {

// Reads a length of one digit, and then that many bytes.
class read_record final : public composite<std::string> {
 public:
  explicit read_record(file& from) : from_(&from) {}
  [[nodiscard]] const char* label() const noexcept override { return "record"; }

 private:
  void advance(wake why) override {
    if (why == wake::start) return continue_after(reading_, from_->read_exactly_at(0, length_));
    reading_.finish();
    if (!text_.empty()) return succeed(text_);
    text_.resize(static_cast<std::size_t>(length_[0] - '0'));
    continue_after(reading_, from_->read_exactly_at(1, text_));
  }

  file* from_;
  child<file::transfer> reading_;
  std::array<char, 1> length_{};
  std::string text_;
};

// Past this size a write is cut short, as on a disk that fills up.
class size_limit {
 public:
  explicit size_limit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lower{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &lower);
  }
  size_limit(const size_limit&) = delete;
  size_limit& operator=(const size_limit&) = delete;
  ~size_limit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

}  // namespace

TEST_CASE("reads and writes are positional", "[file]") {
  const file_rig rig;
  std::string middle(4, ' ');
  rig.run([&]() -> task<> {
    file notes = co_await file::open(rig.path(), file_mode::create);
    co_await notes.write_at(6, "world");
    co_await notes.write_all_at(0, "hello ");
    co_await notes.read_at(4, middle);
    co_await notes.sync();
    co_await notes.close();
  });
  CHECK(middle == "o wo");
  CHECK(read_file(rig.path()) == "hello world");
}

TEST_CASE("a temporary that is written from a set is kept until it is in the file", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("");
  rig.run([&]() -> task<> {
    completion_set<2> set;
    auto first = set.start(notes.write_all_at(0, std::string(40, 'a')));
    auto second = set.start(notes.write_at(40, std::string(2, 'b')));
    [[maybe_unused]] const std::string in_its_place(40, 'z');
    co_await set.wait_all();
  });
  CHECK(read_file(rig.path()) == std::string(40, 'a') + "bb");
}

TEST_CASE("a read into no room is refused, since it would look like the end of the file",
          "[file]") {
  const file_rig rig;
  const file notes = rig.holding("text");
  std::string empty;
  CHECK_CONTAINS(message_thrown_by([&] { rig.run(notes.read_at(0, empty)); }),
                 "needs a size first");
}

TEST_CASE("offsets and sizes work past 4 GiB", "[file]") {
  const file_rig rig;
  constexpr std::uint64_t far = (std::uint64_t{5} << 30U) + 1;
  const file sparse = rig.holding("near");
  CHECK(rig.run(sparse.write_at(far, "away")) == 4);
  CHECK(rig.run(sparse.size()) == far + 4);
  std::string text(4, ' ');
  rig.run(sparse.read_exactly_at(far, text));
  CHECK(text == "away");
  rig.run(sparse.read_exactly_at(far % (std::uint64_t{1} << 32U), text));
  CHECK(text == std::string(4, '\0'));
  CHECK(code_thrown_by([&] { rig.run(sparse.write_at(UINT64_MAX, "x")); }) ==
        std::errc::invalid_argument);
}

TEST_CASE("a read is short at the end of the file, where a whole one is truncated", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("abcde");
  std::string room(8, '.');
  CHECK(rig.run(notes.read_at(2, room)) == 3);
  CHECK(room == "cde.....");
  CHECK(rig.run(notes.read_at(5, room)) == 0);
  CHECK(rig.run(notes.read_exactly_at(0, mutable_bytes())) == 0);
  rig.run([&]() -> task<> {
    completion_set<1> set;
    auto reading = set.start(notes.read_exactly_at(1, room));
    co_await set.wait_all();
    CHECK(reading->transferred() == 4);
    CHECK(reading.finish_as_result().error() == errc::truncated);
  });
}

TEST_CASE("a long read is whole, also where only its start is in the cache", "[file]") {
  const file_rig rig;
  const std::size_t size = GENERATE(200'000U, 3'000'000U);
  std::string contents;
  for (int number = 0; contents.size() < size; ++number) contents += std::to_string(number);
  const file notes = rig.holding(contents);
  rig.run(notes.sync());
  ::posix_fadvise(notes.native_handle(), 0, 0, POSIX_FADV_DONTNEED);
  ::posix_fadvise(notes.native_handle(), 0, 0, POSIX_FADV_RANDOM);
  std::string room(contents.size(), ' ');
  rig.run(notes.read_at(0, std::span(room).first(10)));
  CHECK(rig.run(notes.read_at(0, room)) == contents.size());
  CHECK((room == contents));
}

TEST_CASE("a write that only partly fits is short, and a whole one says how far it got", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("");
  std::size_t short_count = 0;
  std::size_t transferred = 0;
  result<std::size_t> whole;
  rig.run([&]() -> task<> {
    const size_limit limit(6);
    short_count = co_await notes.write_at(0, "0123456789");
    completion_set<1> set;
    auto writing = set.start(notes.write_all_at(2, "0123456789"));
    co_await set.wait_all();
    transferred = writing->transferred();
    whole = writing.finish_as_result();
  });
  CHECK(short_count == 6);
  CHECK(transferred == 4);
  CHECK(whole.error() == std::errc::file_too_large);
}

TEST_CASE("a full disk is an error that names the file", "[file]") {
  const file_rig rig;
  const file full = rig.run(file::open("/dev/full", file_mode::update));
  const auto written = rig.run(as_result(full.write_all_at(0, "anything")));
  CHECK(written.error() == std::errc::no_space_on_device);
  CHECK_CONTAINS(written.message(), "can't write to \"/dev/full\"");
}

TEST_CASE("close reports the kernel's error, and nothing starts after a close", "[file]") {
  const file_rig rig;
  file notes = rig.holding("abc");
  constexpr int unused = 900;
  file doomed(unique_descriptor(::fcntl(notes.native_handle(), F_DUPFD, unused)), "doomed");
  ::close(doomed.native_handle());
  CHECK(code_thrown_by([&] { rig.run(doomed.close()); }) == std::errc::bad_file_descriptor);
  CHECK(!doomed.is_open());

  rig.run(notes.close());
  CHECK(descriptors_on(rig.path()) == 0);
  CHECK(code_thrown_by([&] { rig.run(notes.write_at(0, "x")); }) == errc::closed);
  CHECK(code_thrown_by([&] { rig.run(notes.close()); }) == errc::closed);
  CHECK_CONTAINS(message_thrown_by([&] { rig.run(file().size()); }), "never opened");
}

TEST_CASE("each mode opens, keeps and refuses what it says", "[file]") {
  const file_rig rig;
  const auto opening = [&](file_mode mode) {
    return rig.run(as_result(file::open(rig.path(), mode, std::filesystem::perms{0600})));
  };
  CHECK(opening(file_mode::update).error() == std::errc::no_such_file_or_directory);
  CHECK_CONTAINS(opening(file_mode::read).message(), "can't open \"" + rig.path().native() + '"');
  rig.run(opening(file_mode::update_or_create).value().write_at(0, "kept"));
  CHECK(std::filesystem::status(rig.path()).permissions() == std::filesystem::perms{0600});
  CHECK(opening(file_mode::create).error() == std::errc::file_exists);
  CHECK(opening(file_mode::update_or_create).has_value());

  const file reader = opening(file_mode::read).value();
  CHECK((::fcntl(reader.native_handle(), F_GETFD) & FD_CLOEXEC) != 0);
  CHECK(rig.run(as_result(reader.write_at(0, "lost"))).failed());
  CHECK(read_file(rig.path()) == "kept");
  CHECK(opening(file_mode::write).has_value());
  CHECK(read_file(rig.path()).empty());

  const std::string with_zero = rig.path().native() + std::string("\0.bak", 5);
  CHECK(rig.run(as_result(file::open(with_zero))).error() == std::errc::invalid_argument);
}

TEST_CASE("file operations work in a set, under a gate and with a deadline", "[file]") {
  const file_rig rig;
  file notes = rig.holding("abcdef");
  std::string front(3, ' ');
  rig.run([&]() -> task<> {
    completion_set<7> set;
    auto opening = set.start(with_timeout(1h, file::open(rig.path())));
    auto reading = set.start(with_timeout(1h, notes.read_at(0, front)));
    auto writing = set.start(notes.write_at(3, "DEF"));
    auto syncing = set.start(notes.sync());
    auto sizing = set.start(notes.size());
    auto closing = set.start(notes.close());
    auto all = set.start(gate::successes(6, opening, reading, writing, syncing, sizing, closing));
    while (all.is_active()) co_await set.wait_some();
    all.finish();
    CHECK(opening.finish().is_open());
    CHECK(reading.finish() == 3);
    CHECK(writing.finish() == 3);
    CHECK(sizing.finish() == 6);
  });
  CHECK(front == "abc");
  CHECK(read_file(rig.path()) == "abcDEF");
}

TEST_CASE("a read works as a hidden child", "[file]") {
  const file_rig rig;
  file records = rig.holding("5hello, and more");
  CHECK(rig.run(read_record(records)) == "hello");
  rig.run([&]() -> task<> {
    completion_set<2> set;
    auto record = set.start(read_record(records));
    co_await set.wait_all();
    CHECK(record.finish() == "hello");
  });
}

TEST_CASE("more requests can be in flight than a ring holds", "[file]") {
  const file_rig rig;
  const file notes = rig.holding("");
  std::string contents;
  for (int number = 0; contents.size() < 3000; ++number) contents += std::to_string(number);
  std::string room(contents.size(), ' ');
  std::vector<file::transfer> writes;
  std::vector<file::transfer> reads;
  for (std::size_t at = 0; at < contents.size(); ++at) {
    writes.push_back(notes.write_at(at, std::span(contents).subspan(at, 1)));
    reads.push_back(notes.read_at(at, std::span(room).subspan(at, 1)));
  }
  rig.run(when_all(std::move(writes)));
  rig.run(when_all(std::move(reads)));
  CHECK(room == contents);
}

TEST_CASE("an awaited buffer is back in its handle afterwards, also after a failure", "[file]") {
  const file_rig rig;
  buffer_pool pool(8, 1);
  const file notes = rig.holding("0123456789");
  const file full = rig.run(file::open("/dev/full", file_mode::update));
  unique_buffer block = pool.try_acquire();
  CHECK(rig.run(notes.read_at(0, block)) == 8);
  CHECK(block.text() == "01234567");
  CHECK(rig.run(with_timeout(1h, notes.read_exactly_at(7, block, 2))) == 2);
  CHECK(block.text() == "78");
  CHECK(rig.run(as_result(full.write_at(0, block))).failed());
  CHECK(block.text() == "78");
  CHECK_CONTAINS(message_thrown_by([&] { rig.run(notes.read_at(0, block, 9)); }), "holds 8");
  CHECK(rig.run(notes.write_all_at(0, std::move(block))) == 2);
  CHECK(pool.available() == 1);
  CHECK(read_file(rig.path()) == "7823456789");
  CHECK_CONTAINS(message_thrown_by([&] { rig.run(notes.write_at(0, block)); }), "vacant");
}

TEST_CASE("in a set the handle is vacant, and finish gives it back before it throws", "[file]") {
  const file_rig rig;
  buffer_pool pool(8, 2);
  buffer_pool other(8, 1);
  const file full = rig.run(file::open("/dev/full", file_mode::update));
  rig.run([&]() -> task<> {
    unique_buffer block = pool.try_acquire();
    block.assign("mine");
    completion_set<1> set;
    auto writing = set.start(full.write_at(0, block));
    CHECK(block.is_vacant());
    co_await set.wait_all();
    unique_buffer taken = pool.try_acquire();
    unique_buffer foreign(other);
    CHECK_CONTAINS(message_thrown_by([&] { writing.finish(taken); }), "not vacant");
    CHECK_CONTAINS(message_thrown_by([&] { writing.finish(foreign); }), "another pool");
    CHECK(code_thrown_by([&] { writing.finish(block); }) == std::errc::no_space_on_device);
    CHECK(block.text() == "mine");
  });
}

TEST_CASE("an idle file can move to another scheduler, and a busy one can't", "[file]") {
  const file_rig rig;
  const file_pipe pipe;
  rig.run([&]() -> task<> {
    const auto write_elsewhere = [](const file& to) {
      std::string message;
      std::thread([&] { message = run(as_result(to.write_at(0, "x"))).message(); }).join();
      return message;
    };
    std::array<char, 1> room{};
    co_await pipe.writer.size();
    completion_set<1> set;
    auto reading = set.start(pipe.reader.read_at(0, room));
    CHECK_CONTAINS(write_elsewhere(pipe.reader), "second scheduler");
    CHECK(write_elsewhere(pipe.writer).empty());
    co_await set.wait_all();
    CHECK(reading.finish() == 1);
  });
}

}  // namespace orrery::testing
