// Asio has files only when it is built on io_uring. See CMakeLists.txt.
#include <utility>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/basic_random_access_file.hpp>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <asio/use_awaitable.hpp>

#include "file_reads.hpp"

namespace bench::file_reads {
namespace {

using executor = asio::io_context::executor_type;
using file = asio::basic_random_access_file<executor>;

asio::awaitable<void, executor> read_blocks(file& from, errands& all) {
  block into;
  while (all.has_more()) {
    const std::uint64_t offset = all.next_offset();
    const std::size_t length = co_await from.async_read_some_at(
        offset, asio::buffer(&into, sizeof into), asio::use_awaitable_t<executor>());
    all.check(offset, into, length);
  }
}

}  // namespace

std::uint64_t with_asio(std::uint64_t items, std::size_t depth) {
  asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
  errands all(items);
  // Asio keeps one read of a file object in flight and queues the rest, so each reader has its own.
  std::vector<file> files;
  while (files.size() < depth) files.emplace_back(context.get_executor(), path(), file::read_only);
  for (file& each : files)
    asio::co_spawn(context.get_executor(), read_blocks(each, all), asio::detached);
  context.run();
  return all.done();
}

}  // namespace bench::file_reads
