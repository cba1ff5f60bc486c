#pragma once

#include <mbedtls/md5.h>
#include <mbedtls/sha256.h>

#include <string>
#include <string_view>

namespace cudacheck {

/// The checksum of bytes that arrive in pieces.
class Checksum {
public:
    /// MD5 is all that NVIDIA publishes for its installers.
    enum class Kind { Sha256, Md5 };

    explicit Checksum(Kind kind);

    void add(std::string_view bytes);
    /// Lower-case hex, of all that was added so far.
    std::string hex() const;

    static std::string of(Kind kind, std::string_view bytes);

private:
    Kind kind_;
    mbedtls_sha256_context sha256_{};
    mbedtls_md5_context md5_{};
};

} // namespace cudacheck
