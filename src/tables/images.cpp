#include "cudacheck/tables/images.hpp"

#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

Image read_image(const JsonField& row) {
    Image image{.cuda = row["cuda"].version(), .ubuntu = row["ubuntu"].version()};
    const auto tag = [&](const JsonField& flavour) {
        return flavour.present() ? image.cuda.str() + "-" + safe_fields::name(flavour) + "-ubuntu" + image.ubuntu.str()
                                 : "";
    };
    image.devel_tag = tag(row["devel"]);
    image.cudnn_devel_tag = tag(row["cudnn_devel"]);
    image.cudnn = table_fields::version(row["cudnn"]);
    if (image.devel_tag.empty() && image.cudnn_devel_tag.empty()) {
        row.fail("expected devel or cudnn_devel");
    }
    return image;
}

} // namespace

ImageTable ImageTable::parse(const JsonField& root) {
    const JsonField toolkit = root["container_toolkit"];
    const auto order = [](const Image& image) { return std::pair(image.cuda, image.ubuntu); };
    return {.name = safe_fields::text_of(safe_fields::required(root["name"]), "./-", "an image's name"),
            .images = table_fields::ascending(root["images"], read_image, order),
            .container_toolkit_url = safe_fields::url(safe_fields::required(toolkit["url"])),
            .container_toolkit_package = safe_fields::name(safe_fields::required(toolkit["package"]))};
}

} // namespace cudacheck
