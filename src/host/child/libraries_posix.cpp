#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/host.hpp"
#include "host/child/output.hpp"

namespace cudacheck::child {
namespace {

/// `dlopen` ignores `CUDACHECK_SYSROOT`, so the path is resolved here, to keep tests away from the real driver.
Result<SharedLibrary> load_below(const std::string& root, const Host& host, const std::string& name) {
    std::vector<std::string> folders = host.search_path("LD_LIBRARY_PATH");
    append(folders,
           {"/usr/lib/wsl/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"});
    for (const std::string& folder : folders) {
        const std::string path = join_path(folder, name);
        if (const auto file = host.resolve(path)) {
            return report_load(SharedLibrary::load(root + *file), path);
        }
    }
    return report_load(Error{name + " was not found", Error::Kind::NotFound});
}

Result<SharedLibrary> load_driver_library(const std::string& name) {
    const auto host = make_native_host();
    const std::string root = host->variable("CUDACHECK_SYSROOT").value_or("");
    return root.empty() ? report_load(SharedLibrary::load(name)) : load_below(root, *host, name);
}

} // namespace

Result<SharedLibrary> load_nvml() { return load_driver_library("libnvidia-ml.so.1"); }

Result<SharedLibrary> load_cuda() { return load_driver_library("libcuda.so.1"); }

} // namespace cudacheck::child
