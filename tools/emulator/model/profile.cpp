#include "model/profile.h"

#include <cstdio>

#include "model/card.h"

namespace cuda_emulator {
namespace {

void write_line(const std::string& line) {
    static FILE* const file = std::fopen(settings().profile_file, "w");
    if (file == nullptr) return;
    std::fprintf(file, "%s\n", line.c_str());
    std::fflush(file);
}

std::string counters_json(const Tally::Key& key, const Counters& own, double scale) {
    const auto& [exact_place, kind, shared] = key;
    const char* const kinds[] = {"load", "store", "atomic", "work"};
    const Traffic& traffic = own.traffic;
    std::string example;
    for (const long offset : own.example)
        example += text("%s%ld", example.empty() ? "" : ",", offset);
    return R"({"place":)" + json_string(place(own.site)) +
           text(R"(,"access":"%s%s","array":"%s","requests":%f,"transactions":%f,"ideal":%f,)",
                kind == Tally::Work ? ""
                : shared            ? "shared-"
                                    : "global-",
                kinds[kind], own.array.c_str(), scale * traffic.requests,
                scale * traffic.transactions, scale * traffic.ideal) +
           text(R"("lanes":%f,"alive":%f,"contended":%f,"example":[%s],"width":%u})",
                scale * traffic.lanes, scale * own.alive, scale * own.contended, example.c_str(),
                own.example_bytes);
}

}  // namespace

void write_launch(const Tally& tally, const Prediction& prediction) {
    const Launch& launch = tally.launch;
    std::string limits, spots;
    for (const auto& [name, us] : prediction.limits)
        limits += text(R"(%s"%s":%f)", limits.empty() ? "" : ",", name.c_str(), us);
    for (const auto& [key, own] : tally.counters)
        spots += (spots.empty() ? "" : ",") + counters_json(key, own, tally.scale());
    write_line(
        R"({"card":)" + json_string(card() != nullptr ? card()->name : "") + R"(,"kernel":)" +
        json_string(launch.name) + R"(,"place":)" + json_string(place(launch.site)) +
        text(
            R"(,"blocks":%lu,"threads":%lu,"shared_bytes":%zu,"us":%f,"occupancy":%f,"resident":%d,"touched":%f,)",
            launch.blocks(), launch.threads(), tally.shared_bytes, prediction.us,
            prediction.occupancy, prediction.resident_blocks, tally.counts().sectors_touched) +
        R"("limits":{)" + limits + R"(},"spots":[)" + spots + "]}");
}

void write_span(const Work& work) {
    const Step& step = work.step;
    const auto on_host = [](Space space) {
        return space == Space::Pageable || space == Space::Pinned;
    };
    const std::string name = work.launch != nullptr                               ? step.name
                             : step.action == Action::Memset                      ? "memset"
                             : on_host(step.from_space) == on_host(step.to_space) ? "copy"
                             : on_host(step.to_space)                             ? "download"
                                                                                  : "upload";
    const bool pageable = step.action == Action::Copy &&
                          (step.from_space == Space::Pageable || step.to_space == Space::Pageable);
    write_line(R"({"name":)" + json_string(name) +
               text(R"(,"is_kernel":%d,"pageable":%d,"stream":%d,"begin":%f,"end":%f})",
                    int{work.launch != nullptr}, int{pageable}, step.when.stream, work.began_at,
                    work.ended_at));
}

}  // namespace cuda_emulator
