#include "cudacheck/tables/conda.hpp"

#include "tables/fields/fields.hpp"

namespace cudacheck {

CondaTable CondaTable::parse(const JsonField& root) {
    table_fields::require_ascending_versions(root["toolkits"]);
    return {.toolkits = root["toolkits"].list([](const JsonField& row) { return row["version"].version(); }),
            .cudnns = table_fields::ascending(
                root["cudnns"],
                [](const JsonField& row) {
                    return CondaCudnn{row["version"].version(), row["cuda"].small_integer(), row["glibc"].version()};
                },
                [](const CondaCudnn& cudnn) { return std::pair(cudnn.version, cudnn.cuda_major); })};
}

} // namespace cudacheck
