// A tls_session on OpenSSL.
#pragma once

#include <memory>
#include <string_view>

#include "orrery/io/tls_context.hpp"
#include "orrery/io/tls_session.hpp"

namespace orrery::detail {

// A client names the host that it expects, and a server names none. Throws usage_error otherwise.
std::unique_ptr<tls_session> make_tls_session(stream_core& wire, const tls_context& context,
                                              std::string_view host);

}  // namespace orrery::detail
