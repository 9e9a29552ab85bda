// Puts regions and threads into a beginner's words.
#include <algorithm>

#include "machine/block.h"

namespace cuda_emulator {
namespace {

std::string coordinates(std::uint64_t index, dim3 size) {
    if (size.y == 1 && size.z == 1) return text("%lu", index);
    const std::uint64_t x = index % size.x, y = index / size.x % size.y,
                        z = index / size.x / size.y;
    return size.z == 1 ? text("(%lu, %lu)", x, y) : text("(%lu, %lu, %lu)", x, y, z);
}

}  // namespace

std::string type_name(Element element) {
    std::string name = element.name;
    if (!name.ends_with(']')) return name;
    const size_t begin = name.find("T = ") + 4;
    return name.substr(begin, name.size() - 1 - begin);
}

std::string describe(const Region& region, size_t fallback_element_size) {
    const size_t size =
        region.element.size != 0 ? region.element.size : std::max<size_t>(fallback_element_size, 1);
    const std::string noun = region.element.size != 0 ? type_name(region.element)
                             : size == 1              ? "byte"
                                                      : text("%zu-byte element", size);
    const char* kind = region.space == Space::Shared    ? "a __shared__"
                       : region.space == Space::Pinned  ? "a pinned"
                       : region.space == Space::Managed ? "a managed"
                                                        : "an";
    return text("%s array of %s", kind, plural(region.size / size, noun).c_str());
}

std::string describe_element(const Region& region, const void* pointer, size_t bytes) {
    const auto size = static_cast<std::int64_t>(
        region.element.size != 0 ? region.element.size : std::max<size_t>(bytes, 1));
    auto offset = static_cast<std::int64_t>(region.offset(pointer));
    // Of an access that straddles the end, name the first element outside.
    if (!region.freed && region.holds(pointer, 1) && !region.holds(pointer, bytes))
        offset = static_cast<std::int64_t>(region.size);
    const std::int64_t index = (offset < 0 ? offset - size + 1 : offset) / size;
    return text("element %ld of %s", index, describe(region, bytes).c_str());
}

Note allocation_note(const Region& region) {
    const std::string name = region.name != nullptr ? text("`%s`", region.name) : "";
    if (region.origin == Origin::Variable) return {region.allocated_at, name + " is declared here"};
    return {region.allocated_at,
            "the array was allocated here" + (name.empty() ? "" : "; the kernel calls it " + name)};
}

Note freeing_note(const Region& region) {
    return {region.freed_at, "it was freed here; free memory only after its last use @memory"};
}

std::string describe_shape(dim3 size) {
    if (size.z != 1) return text("%u x %u x %u", size.x, size.y, size.z);
    return size.y != 1 ? text("%u x %u", size.x, size.y) : text("%u", size.x);
}

std::string describe_launch(const Launch& launch) {
    return text("%s block%s of %s thread%s", describe_shape(launch.grid).c_str(),
                launch.blocks() == 1 ? "" : "s", describe_shape(launch.block).c_str(),
                launch.threads() == 1 ? "" : "s");
}

std::string describe_thread(std::uint64_t thread, std::uint64_t block, const Launch& launch) {
    return "thread " + coordinates(thread, launch.block) + " of block " +
           coordinates(block, launch.grid);
}

std::string describe_access(const Region& region, const Access& access) {
    return (running != nullptr ? describe_thread() : "the host") + " " + access.verb() + " " +
           describe_element(region, access.address, access.bytes);
}

}  // namespace cuda_emulator
