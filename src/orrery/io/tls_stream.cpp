#include "orrery/io/tls_stream.hpp"

#include "orrery/io/openssl_session.hpp"

namespace orrery {

tls_stream::tls_stream(stream_socket&& plain, const tls_context& context, std::string_view host,
                       std::source_location site)
    : stream(std::move(plain), detail::object_kind::tls_stream, site) {
  parts().begin_tls(detail::make_tls_session(parts(), context, host));
}

// It takes no lease. A receive that holds one may go on waiting long after the handshake is over.
void handshake_operation::advance() {
  if (try_handshake()) succeed();
}

}  // namespace orrery
