#include "cudacheck/core/checksum.hpp"

#include <fmt/core.h>

#include <vector>

namespace cudacheck {

Checksum::Checksum(Kind kind) : kind_(kind) {
    mbedtls_sha256_starts(&sha256_, 0);
    mbedtls_md5_starts(&md5_);
}

void Checksum::add(std::string_view bytes) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    if (kind_ == Kind::Sha256) {
        mbedtls_sha256_update(&sha256_, data, bytes.size());
    } else {
        mbedtls_md5_update(&md5_, data, bytes.size());
    }
}

std::string Checksum::hex() const {
    Checksum finished = *this;
    std::vector<unsigned char> digest(kind_ == Kind::Sha256 ? 32 : 16);
    if (kind_ == Kind::Sha256) {
        mbedtls_sha256_finish(&finished.sha256_, digest.data());
    } else {
        mbedtls_md5_finish(&finished.md5_, digest.data());
    }
    std::string text;
    for (const unsigned byte : digest) {
        text += fmt::format("{:02x}", byte);
    }
    return text;
}

std::string Checksum::of(Kind kind, std::string_view bytes) {
    Checksum checksum(kind);
    checksum.add(bytes);
    return checksum.hex();
}

} // namespace cudacheck
