#include "host/child/output.hpp"

namespace cudacheck::child {

Result<SharedLibrary> load_nvml() { return report_load(SharedLibrary::load("nvml.dll")); }

Result<SharedLibrary> load_cuda() { return report_load(SharedLibrary::load("nvcuda.dll")); }

} // namespace cudacheck::child
