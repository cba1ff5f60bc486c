#pragma once

#include "cudacheck/binary/zip.hpp"
#include "cudacheck/model/dependency.hpp"
#include "update/package_index.hpp"

namespace cudacheck::update {

/// A file that an index lists, and that its server does not give.
class MissingWheel : public SourceError {
public:
    using SourceError::SourceError;
};

/// A wheel on a server, of which only the parts asked for are downloaded. Its functions throw a `SourceError`.
class RemoteWheel {
public:
    RemoteWheel(Connection& connection, std::string url);
    RemoteWheel(const RemoteWheel&) = delete;
    RemoteWheel& operator=(const RemoteWheel&) = delete;
    ~RemoteWheel();

    /// Those whose path fits a pattern in which `*` stands for anything.
    std::vector<ZipFile::Member> find(std::string_view pattern) const;
    std::string read(const ZipFile::Member& member);

    /// What it requires on a platform, with the extras of `package`.
    std::vector<Dependency> requirements(const Dependency& package, WheelPlatform platform,
                                         const Version& python) const;
    /// Its `Requires-Python`.
    Constraint python() const;

    [[noreturn]] void fail(const std::string& problem) const;

private:
    class Bytes;

    std::string url_;
    std::unique_ptr<Bytes> bytes_;
    ZipFile zip_;
    std::string metadata_;
};

} // namespace cudacheck::update
