// OpenSSL's C interface in the terms of C++: owners and exceptions. No public header includes this.
#pragma once

#include <openssl/bio.h>
#include <openssl/x509.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/io/certificate.hpp"

namespace orrery::detail {

template <auto Free>
struct freed_by {
  void operator()(auto* freed) const noexcept { Free(freed); }
};

template <class T, auto Free>
using owned = std::unique_ptr<T, freed_by<Free>>;

template <class T>
T* not_null(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return allocated;
}

// The first reason in OpenSSL's queue of errors, which it empties.
std::string take_openssl_reason();

// Throws std::system_error with errc::tls_failed, what was being done, and that reason.
void require(bool has_worked, std::string_view doing);

// Each finds at least one, or throws.
std::vector<owned<X509, X509_free>> certificates_in(const pem& source);
owned<EVP_PKEY, EVP_PKEY_free> key_in(const pem& source);

template <class Write>
std::string text_written_by(Write write) {
  const owned<BIO, BIO_free> out(not_null(BIO_new(BIO_s_mem())));
  write(out.get());
  char* data = nullptr;
  const long size = BIO_ctrl(out.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&data));
  return {data, data + size};
}

}  // namespace orrery::detail
