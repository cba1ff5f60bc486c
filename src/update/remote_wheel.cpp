#include "update/remote_wheel.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/python/markers.hpp"
#include "cudacheck/detector/python/metadata_fields.hpp"
#include "cudacheck/tables/value_set.hpp"

#include <fmt/core.h>

namespace cudacheck::update {

/// Keeps the last part that it fetched. Parts grow while reading goes straight on.
class RemoteWheel::Bytes final : public ByteSource {
public:
    Bytes(Connection& connection, std::string url) : connection_(connection), url_(std::move(url)) { fetch(0, 1); }

    std::uint64_t size() const override { return size_; }

    std::string read(std::uint64_t offset, std::size_t count) const override {
        constexpr std::uint64_t smallest_part = 128 << 10;
        constexpr std::uint64_t largest_part = 32 << 20;
        const std::uint64_t end = start_ + part_.size();
        if (!failure && offset < size_ && (offset < start_ || std::min(offset + count, size_) > end)) {
            const bool goes_on = offset >= start_ && offset <= end;
            const std::uint64_t length =
                std::clamp<std::uint64_t>(goes_on ? 2 * part_.size() : 0, smallest_part, largest_part);
            // A zip file's directory is found from its end backwards.
            const std::uint64_t first = std::min(offset, size_ - std::min(size_, smallest_part));
            fetch(first, std::max(length, offset + count - first));
        }
        return failure || offset >= size_ || offset < start_
                   ? ""
                   : part_.substr(std::min<std::uint64_t>(offset - start_, part_.size()), count);
    }

    /// Kept, since the zip reader is no place to throw through.
    mutable std::optional<Error> failure;

private:
    void fetch(std::uint64_t offset, std::uint64_t length) const {
        auto part = connection_.read_part(url_, static_cast<std::int64_t>(offset), static_cast<std::int64_t>(length));
        if (!part) {
            failure = part.error();
            return;
        }
        start_ = offset;
        part_ = std::move(part->bytes);
        size_ = static_cast<std::uint64_t>(part->size_of_file);
    }

    Connection& connection_;
    std::string url_;
    mutable std::uint64_t size_ = 0;
    mutable std::uint64_t start_ = 0;
    mutable std::string part_;
};

RemoteWheel::RemoteWheel(Connection& connection, std::string url)
    : url_(std::move(url)), bytes_(std::make_unique<Bytes>(connection, url_)) {
    Result<ZipFile> zip = ZipFile::open(*bytes_);
    if (!zip) {
        fail(zip.error().message);
    }
    zip_ = std::move(*zip);
    // A wheel may hold copies of other packages further down.
    const auto* metadata = find_first(zip_.members(), [](const ZipFile::Member& one) {
        return one.name.ends_with(".dist-info/METADATA") && split(one.name, '/').size() == 2;
    });
    if (metadata == nullptr) {
        fail("it has no METADATA");
    }
    metadata_ = read(*metadata);
}

RemoteWheel::~RemoteWheel() = default;

void RemoteWheel::fail(const std::string& problem) const {
    const std::optional<Error>& failure = bytes_->failure;
    if (failure && (failure->kind == Error::Kind::NotFound || failure->kind == Error::Kind::Unreachable)) {
        throw MissingWheel(failure->message);
    }
    throw SourceError(failure ? failure->message : fmt::format("cannot understand {}: {}", shown_url(url_), problem));
}

std::vector<ZipFile::Member> RemoteWheel::find(std::string_view pattern) const {
    std::vector<ZipFile::Member> found = zip_.members();
    std::erase_if(found, [&](const ZipFile::Member& one) { return !fits_pattern(pattern, one.name); });
    return found;
}

std::string RemoteWheel::read(const ZipFile::Member& member) {
    constexpr std::uint64_t largest_member = std::uint64_t{3} << 30U;
    Result<std::string> bytes = zip_.read(member, largest_member);
    if (!bytes) {
        fail(bytes.error().message);
    }
    return std::move(*bytes);
}

std::vector<Dependency> RemoteWheel::requirements(const Dependency& package, WheelPlatform platform,
                                                  const Version& python) const {
    const std::vector<std::string_view> extras = split(package.extras, ',');
    const MarkerValues values{platform.os, platform.arch, python,
                              std::vector<std::string>(extras.begin(), extras.end())};
    std::vector<Dependency> found;
    for (const std::string_view line : metadata_fields(metadata_, "Requires-Dist")) {
        const auto marker = after(line, ";");
        const auto wanted = Dependency::parse(line);
        if (wanted && (!marker || marker_holds(*marker, values).value_or(false))) {
            found.push_back(*wanted);
        }
    }
    return found;
}

Constraint RemoteWheel::python() const {
    return Constraint::parse_pep440(metadata_field(metadata_, "Requires-Python")).value_or(Constraint());
}

} // namespace cudacheck::update
