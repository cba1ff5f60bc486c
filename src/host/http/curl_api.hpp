#pragma once

#include "cudacheck/core/result.hpp"

// The options that old releases of libcurl know are deprecated in new ones, and work in both.
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

namespace cudacheck::curl {

/// The functions of libcurl that are used.
struct Api {
    decltype(&curl_easy_init) init;
    decltype(&curl_easy_setopt) set;
    decltype(&curl_easy_perform) perform;
    decltype(&curl_easy_cleanup) cleanup;
    decltype(&curl_easy_strerror) describe;
    decltype(&curl_getdate) parse_date;
};

Result<Api> load();

} // namespace cudacheck::curl
