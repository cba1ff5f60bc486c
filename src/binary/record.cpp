#include "binary/record.hpp"

#include <algorithm>

namespace cudacheck::binary {
namespace {

// No table of headers in a real file comes near this; a damaged size must not exhaust the memory.
constexpr std::uint64_t record_limit = std::uint64_t{16} << 20U;
constexpr std::size_t name_limit = std::size_t{1} << 20U;

} // namespace

void require_range(const ByteSource& source, std::uint64_t offset, std::uint64_t size, std::string_view what) {
    if (offset > source.size() || size > source.size() - offset) {
        throw Malformed("it is cut short: it ends before the end of its " + std::string(what));
    }
}

Record::Record(const ByteSource& source, std::uint64_t offset, std::uint64_t size, std::string_view what) {
    require_range(source, offset, size, what);
    if (size > record_limit) {
        throw Malformed("it is damaged: the size of its " + std::string(what) + " makes no sense");
    }
    bytes_ = source.read(offset, static_cast<std::size_t>(size));
    if (bytes_.size() != size) {
        throw Malformed("reading its " + std::string(what) + " failed");
    }
}

std::uint64_t Record::number(std::size_t at, std::size_t width) const {
    if (at > bytes_.size() || width > bytes_.size() - at) {
        throw Malformed("it is damaged: a field lies outside its table");
    }
    std::uint64_t value = 0;
    for (std::size_t index = width; index-- > 0;) {
        value = (value << 8U) | static_cast<unsigned char>(bytes_[at + index]);
    }
    return value;
}

std::string_view Record::text(std::size_t at) const {
    const std::size_t end = bytes_.find('\0', at);
    if (end == std::string::npos) {
        throw Malformed("it is damaged: a name lies outside its table");
    }
    return std::string_view(bytes_).substr(at, end - at);
}

std::string read_name(const ByteSource& source, std::uint64_t offset, std::uint64_t end) {
    for (std::size_t count = 256; offset < end && count <= name_limit; count *= 16) {
        std::string bytes = source.read(offset, static_cast<std::size_t>(std::min<std::uint64_t>(count, end - offset)));
        if (const std::size_t length = bytes.find('\0'); length != std::string::npos) {
            bytes.resize(length);
            return bytes;
        }
    }
    throw Malformed("it is damaged: a name lies outside its table");
}

Slice::Slice(const ByteSource& whole, std::uint64_t offset, std::uint64_t size)
    : whole_(whole), offset_(offset), size_(size) {
    require_range(whole, offset, size, "GPU code");
}

std::string Slice::read(std::uint64_t offset, std::size_t count) const {
    if (offset >= size_) {
        return {};
    }
    return whole_.read(offset_ + offset, static_cast<std::size_t>(std::min<std::uint64_t>(count, size_ - offset)));
}

} // namespace cudacheck::binary
