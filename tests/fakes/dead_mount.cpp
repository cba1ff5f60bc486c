// Under LD_PRELOAD, no call returns whose path holds "dead-mount".

#include <cstring>
#include <dlfcn.h>
#include <poll.h>

namespace {

void hang_if_dead(const char* path) {
    while (std::strstr(path, "dead-mount") != nullptr) {
        ::poll(nullptr, 0, -1);
    }
}

template <typename Result, typename... Rest>
Result unless_dead(const char* function, const char* path, Rest... rest) {
    hang_if_dead(path);
    return reinterpret_cast<Result (*)(const char*, Rest...)>(::dlsym(RTLD_NEXT, function))(path, rest...);
}

} // namespace

extern "C" {

int stat(const char* path, void* info) { return unless_dead<int>("stat", path, info); }
// What `stat` is before glibc 2.33.
int __xstat(int version, const char* path, void* info) {
    hang_if_dead(path);
    return reinterpret_cast<int (*)(int, const char*, void*)>(::dlsym(RTLD_NEXT, "__xstat"))(version, path, info);
}
int access(const char* path, int mode) { return unless_dead<int>("access", path, mode); }
int open(const char* path, int flags, unsigned mode) { return unless_dead<int>("open", path, flags, mode); }
void* opendir(const char* path) { return unless_dead<void*>("opendir", path); }
char* realpath(const char* path, char* resolved) { return unless_dead<char*>("realpath", path, resolved); }
}
