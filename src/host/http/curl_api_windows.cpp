#ifndef CUDACHECK_WITHOUT_CURL
#include "host/http/curl_api.hpp"

namespace cudacheck::curl {

// Windows has no libcurl of its own, so it is linked in.
Result<Api> load() {
    return Api{curl_easy_init,    curl_easy_setopt,   curl_easy_perform,
               curl_easy_cleanup, curl_easy_strerror, curl_getdate};
}

} // namespace cudacheck::curl
#endif
