// Callbacks, which are Asio's faster style, with its locking off and the concrete executor type.
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read.hpp>
#include <asio/ssl.hpp>
#include <asio/write.hpp>
#include <deque>
#include <span>

#include "network.hpp"

namespace bench::network {
namespace {

using asio::ip::tcp;
using tcp_socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using acceptor = asio::basic_socket_acceptor<tcp, asio::io_context::executor_type>;
using ssl_stream = asio::ssl::stream<tcp_socket>;

void require_success(std::error_code error) {
  if (error) throw std::system_error(error);
}

// A client is one that counts, and that begins by sending.
class echo_end {
 public:
  echo_end(asio::io_context& context, int descriptor, std::uint64_t times, std::uint64_t* done)
      : socket_(context.get_executor(), tcp::v4(), descriptor), left_(times), done_(done) {
    if (done != nullptr) {
      send(sizeof(message));
    } else {
      receive();
    }
  }
  echo_end(const echo_end&) = delete;
  echo_end& operator=(const echo_end&) = delete;
  ~echo_end() { socket_.release(); }

 private:
  void receive() {
    socket_.async_read_some(asio::buffer(room_), [this](std::error_code error, std::size_t size) {
      require_success(error);
      if (done_ != nullptr && size == sizeof(message)) ++*done_;
      if (--left_ > 0 || done_ == nullptr) send(size);
    });
  }

  void send(std::size_t size) {
    asio::async_write(socket_, asio::buffer(room_, size),
                      [this](std::error_code error, std::size_t /*size*/) {
                        require_success(error);
                        if (left_ > 0) receive();
                      });
  }

  tcp_socket socket_;
  std::array<char, 1024> room_{};
  std::uint64_t left_;
  std::uint64_t* done_;
};

struct ssl_contexts {
  ssl_contexts() {
    serving.use_certificate_chain(asio::buffer(identity().certificate.text()));
    serving.use_private_key(asio::buffer(identity().key.text()), asio::ssl::context::pem);
    SSL_CTX_set_session_cache_mode(serving.native_handle(), SSL_SESS_CACHE_OFF);
    trusting.add_certificate_authority(asio::buffer(identity().certificate.text()));
    trusting.set_verify_mode(asio::ssl::verify_peer);
  }

  asio::ssl::context serving{asio::ssl::context::tls_server};
  asio::ssl::context trusting{asio::ssl::context::tls_client};
};

ssl_contexts& contexts() {
  static ssl_contexts made;
  return made;
}

struct ssl_ends {
  ssl_ends(asio::io_context& context, acceptor& door)
      : client(context.get_executor(), contexts().trusting),
        server(context.get_executor(), contexts().serving) {
    std::string host = "localhost";
    SSL_ctrl(client.native_handle(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
             host.data());
    SSL_set1_host(client.native_handle(), host.c_str());
    const auto then_shake_hands = [](ssl_stream& own, ssl_stream::handshake_type role) {
      return [&own, role](std::error_code error) {
        require_success(error);
        own.next_layer().set_option(tcp::no_delay(true));
        own.async_handshake(role, require_success);
      };
    };
    client.next_layer().async_connect(door.local_endpoint(),
                                      then_shake_hands(client, ssl_stream::client));
    door.async_accept(server.next_layer(), then_shake_hands(server, ssl_stream::server));
    context.run();
    context.restart();
  }

  ssl_stream client;
  ssl_stream server;
};

struct block_mover {
  void operator()(std::error_code error = {}, std::size_t size = 0) const {
    require_success(error);
    if (size == tls_block) ++*moved;
    if (*moved == wanted) return;
    if (sends) {
      asio::async_write(*stream, asio::buffer(*block), *this);
    } else {
      asio::async_read(*stream, asio::buffer(*block), *this);
    }
  }

  ssl_stream* stream;
  std::vector<char>* block;
  std::uint64_t* moved;
  std::uint64_t wanted;
  bool sends;
};

}  // namespace

std::uint64_t echo_with_asio(std::uint64_t items, std::size_t count) {
  asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
  std::uint64_t done = 0;
  std::deque<echo_end> ends;
  for (const auto& [near, far] : std::span(connections(count)).first(count)) {
    ends.emplace_back(context, far, items / count, nullptr);
    ends.emplace_back(context, near, items / count, &done);
  }
  context.run();
  return done;
}

std::uint64_t tls_blocks_with_asio(std::uint64_t items) {
  asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
  acceptor door(context.get_executor(), {asio::ip::address_v4::loopback(), 0});
  ssl_ends ends(context, door);
  std::vector<char> out(tls_block);
  std::vector<char> in(tls_block);
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  block_mover{&ends.server, &out, &sent, items, true}();
  block_mover{&ends.client, &in, &received, items, false}();
  context.run();
  return received;
}

std::uint64_t handshakes_with_asio(std::uint64_t items) {
  asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
  acceptor door(context.get_executor(), {asio::ip::address_v4::loopback(), 0});
  std::uint64_t count = 0;
  for (; count < items; ++count) const ssl_ends ends(context, door);
  return count;
}

}  // namespace bench::network
