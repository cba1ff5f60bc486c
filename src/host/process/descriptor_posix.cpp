#include "host/process/descriptor_posix.hpp"

#include "cudacheck/core/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace cudacheck::posix {

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

Error last_error(const std::string& subject) {
    const int number = errno;
    const std::string cause = std::generic_category().message(number);
    Error error{.message = subject + ": " + cause, .cause = cause};
    if (number == ENOENT || number == ENOTDIR) {
        error.kind = Error::Kind::NotFound;
    } else if (number == EACCES || number == EPERM) {
        error.kind = Error::Kind::Denied;
    }
    return error;
}

Result<std::string> read_all(int descriptor, const std::string& name, std::size_t limit) {
    const auto too_large = [&] {
        return Error{name + ": larger than the limit of " + human_size(static_cast<std::int64_t>(limit)),
                     Error::Kind::TooLarge};
    };
    std::string content;
    // Files under /sys claim one page whatever they hold, so only a larger size is believed.
    constexpr off_t largest_page = 65536;
    if (struct stat info{}; ::fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > largest_page) {
        if (static_cast<std::size_t>(info.st_size) > limit) {
            return too_large();
        }
        content.reserve(static_cast<std::size_t>(info.st_size));
    }
    std::array<char, 32768> buffer;
    while (content.size() <= limit) {
        const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
        if (count == 0) {
            return content;
        }
        if (count > 0) {
            content.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            return last_error(name);
        }
    }
    return too_large();
}

void close_all_but(int kept, int lowest) {
    for (int number = lowest; number < kept; ++number) {
        ::close(number);
    }
    // Linux has `close_range` from 5.9 on, under this number on x86_64 and aarch64 alike.
    constexpr long close_range_call = 436;
    constexpr int usual_limit = 1024;
    const int next = std::max(lowest, kept + 1);
    if (::syscall(close_range_call, next, ~0U, 0) != 0) {
        for (int number = next; number < usual_limit; ++number) {
            ::close(number);
        }
    }
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

} // namespace cudacheck::posix
