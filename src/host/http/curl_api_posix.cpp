#include "host/http/curl_api.hpp"

#include "cudacheck/host/shared_library.hpp"

namespace cudacheck::curl {
namespace {

template <typename Function>
bool bind(const SharedLibrary& library, const char* name, Function*& function) {
    function = library.function<Function>(name);
    return function != nullptr;
}

Result<Api> load_from(const std::string& name) {
    const Result<SharedLibrary> library = SharedLibrary::load(name);
    if (!library) {
        return library.error();
    }
    Api api{};
    if (bind(*library, "curl_easy_init", api.init) && bind(*library, "curl_easy_setopt", api.set) &&
        bind(*library, "curl_easy_perform", api.perform) && bind(*library, "curl_easy_cleanup", api.cleanup) &&
        bind(*library, "curl_easy_strerror", api.describe) && bind(*library, "curl_getdate", api.parse_date)) {
        return api;
    }
    return Error{library->path() + " lacks libcurl's functions"};
}

} // namespace

Result<Api> load() {
    Result<Api> usual = load_from("libcurl.so.4");
    if (usual) {
        return usual;
    }
    if (Result<Api> debians = load_from("libcurl-gnutls.so.4")) {
        return debians;
    }
    return Error{"libcurl is needed to use the network, and could not be loaded (" + usual.error().message +
                 "). Install the system's curl package"};
}

} // namespace cudacheck::curl
