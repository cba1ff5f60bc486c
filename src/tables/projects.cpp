#include "cudacheck/tables/projects.hpp"

#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

using table_fields::targets;
using table_fields::version;

ChannelBuild read_channel_build(const JsonField& row) {
    return {row["versions"].list(&JsonField::version),
            row["cuda"].version(),
            row["cudnn"].version(),
            {targets(row["sass"]), targets(row["ptx"])}};
}

ImageDriverCheck read_driver_check(const JsonField& row) {
    return {row["cuda"].version(), row["branches"].list(&JsonField::small_integer), row["geforce"].flag()};
}

BaseImage read_image(const JsonField& row) {
    BaseImage image{row["name"].string(), safe_fields::text_of(row["tag"], ".-", "an image's tag"),
                    version(row["python"]), version(row["cuda"]), Dependency::parse(row["package"].text())};
    if (row["package"].present() && (!image.package || image.package->constraint.empty())) {
        row["package"].fail("expected a pin such as torch==2.1.0a0");
    }
    if (row["sass"].present()) {
        image.code = {targets(row["sass"]), targets(row["ptx"])};
    }
    return image;
}

} // namespace

ProjectTable ProjectTable::parse(const JsonField& root) {
    const JsonField index = root["pytorch_index"];
    const std::vector<std::string_view> names = words(index["may_hold"].string());
    ProjectTable table{index["last_on_stable_page"].version(),
                       index["other_makers"].strings(),
                       {names.begin(), names.end()},
                       root["pytorch_channel"].list(read_channel_build),
                       root["driver_checks"].list(read_driver_check),
                       root["images"].list(read_image)};
    for (const auto& [name, list] : root["named_architectures"]["names"].members()) {
        table.named_architectures[std::string(name)] = list.string();
    }
    return table;
}

} // namespace cudacheck
