#include "orrery/io/connection.hpp"

#include "orrery/io/openssl_session.hpp"

namespace orrery {

template class detail::admit_operation<accept_operation>;
template class detail::admit_operation<connect_operation>;
template class detail::admit_operation<dial_operation>;

void upgrade_operation::advance() {
  if (!has_begun_tls_) {
    // Sending nothing fails if the direction has ended.
    if (!try_lease_both() || !try_send({})) return;
    if (core().tls() != nullptr)
      throw usage_error("upgrade was called on a connection that has TLS already.");
    core().begin_tls(detail::make_tls_session(core(), context_, host_));
    has_begun_tls_ = true;
  }
  if (try_handshake()) succeed();
}

void upgrade_operation::on_end() noexcept {
  if (!ending().succeeded()) core().close_or_abort();
  transport_base::on_end();
}

connection_manager::connection_manager(std::string_view name, std::size_t limit,
                                       std::source_location site)
    : places_(std::make_shared<semaphore>(name.empty() ? "connection limit" : name, limit, site)),
      limit_(limit) {
  if (limit == 0) throw usage_error("a connection_manager with a limit of 0 would admit nobody.");
}

}  // namespace orrery
