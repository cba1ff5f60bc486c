#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/python.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cudacheck {

/// What keeps an interpreter from starting. `home` is the folder of the Python that a venv was made from.
std::optional<PythonFault> interpreter_fault(const Host& host, const std::string& executable, const std::string& home);

/// Whether an installed wheel is for another Python or platform, from the text of its `WHEEL` and `RECORD`.
std::optional<PythonFault> wheel_fault(std::string_view wheel, std::string_view record,
                                       const std::optional<Version>& python, const HostIdentity& host);

} // namespace cudacheck
