#include "cudacheck/tables/cudnn.hpp"

#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

CudnnRelease parse_release(const JsonField& row) {
    return {row["version"].version(), row["cuda"].list(&JsonField::version),
            row["oldest_cuda"].list(&JsonField::version)};
}

} // namespace

CudnnTable CudnnTable::parse(const JsonField& root) {
    return {table_fields::ascending(root["releases"], parse_release, &CudnnRelease::version),
            root["zlibwapi"]["needed_by"].constraint()};
}

} // namespace cudacheck
