#include "cudacheck/tables/kernel_range.hpp"

#include "cudacheck/core/text.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {

KernelRange KernelRange::read(const JsonField& row) {
    return {table_fields::constraint(row["kernels"]),
            safe_fields::text_of(row["word"], "+", "a word of a kernel's release")};
}

bool KernelRange::holds(std::string_view release) const {
    const auto upstream = Version::parse_leading(release);
    if (!upstream) {
        return versions.empty() && word.empty();
    }
    const Version build = Version::parse_leading(before(after(release, "-").value_or(""), ".")).value_or(Version());
    return contains(release, word) &&
           versions.allows({upstream->major(), upstream->minor(), upstream->patch(), build.major()});
}

} // namespace cudacheck
