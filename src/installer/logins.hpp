#pragma once

#include "cudacheck/installer/installer.hpp"

namespace cudacheck {

/// Null unless `--mirror` held one.
const Login* mirror_login(const InstallOptions& options);

/// Whether `--torch-index` or `--index-url` held one.
bool has_index_login(const InstallOptions& options);

enum class LoginPlace { WholeFile, EndOfFile };

/// Has `step` copy the login from the user's netrc file to where a package manager looks for it, and close that file
/// to all but root. `format` takes the name and the password as `printf` does.
void store_login(Step& step, const Login& login, const std::string& format, const std::string& file, LoginPlace place,
                 const System& system);

} // namespace cudacheck
