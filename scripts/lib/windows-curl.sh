# shellcheck shell=bash
# The static libcurl of the Windows build. Needs setup.sh.

# Builds it once, in about three minutes, and sets `curl_options` to what CMake needs to find it.
need_windows_curl() {
    local prefix=${cache:?}/curl-mingw
    local work=$prefix/work
    if [ ! -f "$prefix/COPYING" ]; then
        say "Building libcurl for Windows into $prefix"
        rm -rf "$prefix" && mkdir -p "$work" || return 1
        {
            fetch_sources "$work" curl &&
                cmake -S "$work/curl" -B "$work/build" -DCMAKE_SYSTEM_NAME=Windows \
                    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres \
                    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF \
                    -DBUILD_CURL_EXE=OFF -DBUILD_TESTING=OFF -DHTTP_ONLY=ON -DCURL_USE_SCHANNEL=ON \
                    -DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF -DCURL_ZLIB=OFF -DENABLE_UNICODE=ON &&
                cmake --build "$work/build" --parallel "${jobs:?}" --target install
        } >"$prefix/log" 2>&1 </dev/null || {
            say "That failed: see $prefix/log."
            return 1
        }
        # Last, so that it also marks a finished build.
        cp "$work/curl/COPYING" "$prefix" && rm -rf "$work" || return 1
    fi
    # shellcheck disable=SC2034
    curl_options=(-DCURL_INCLUDE_DIR="$prefix/include" -DCURL_LIBRARY="$prefix/lib/libcurl.a")
}
