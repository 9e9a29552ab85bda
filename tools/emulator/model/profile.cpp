#include "model/profile.h"

#include <cstdio>

#include "model/assembler.h"

namespace cuda_emulator {
namespace {

void write_line(const std::string& line) {
    static FILE* const file = std::fopen(settings().profile_file, "w");
    if (file == nullptr) return;
    std::fprintf(file, "%s\n", line.c_str());
    std::fflush(file);
}

std::string place_json(const Instruction& instruction) {
    static auto& known = *new std::unordered_map<const Instruction*, std::string>;
    std::string& found = known[&instruction];
    return found.empty() ? found = json_string(place(site_of(instruction))) : found;
}

void append(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ",") + item;
}

std::string counters_json(const Counters& own) {
    const char* const memories[] = {"global-", "shared-", "local-", "constant-"};
    const char* const kinds[] = {"load", "store", "atomic", "atomic"};
    const Traffic& traffic = own.traffic;
    const bool is_access = own.memory != Memory::None;
    std::string example;
    for (const long offset : own.example) append(example, std::to_string(offset));
    return R"({"place":)" + place_json(*own.instruction) +
           text(R"(,"access":"%s%s","array":"%s","requests":%f,"transactions":%f,"ideal":%f,)",
                is_access ? memories[int(own.memory)] : "", is_access ? kinds[own.kind] : "branch",
                own.array != nullptr ? own.array : "", traffic.requests, traffic.transactions,
                traffic.ideal) +
           text(R"("lanes":%f,"alive":%f,"contended":%f,"example":[%s],"width":%u})", traffic.lanes,
                own.alive, own.contended, example.c_str(), own.width);
}

double operations_in(const Counters& own) {
    const std::string_view name = own.instruction->text->name();
    if (own.instruction->uses_tensor_cores())
        return own.cost * 8192 / own.instruction->source_type.bytes;
    const bool is_float = own.instruction->type.kind == 'f' && own.memory == Memory::None;
    return own.traffic.lanes * (own.instruction->type.is_pair ? 2 : 1) *
           (!is_float                                         ? 0
            : name == "fma"                                   ? 2
            : name == "add" || name == "sub" || name == "mul" ? 1
                                                              : 0);
}

// A row for each access and each basic block, and every instruction that ran.
std::string code_json(const Tally& tally) {
    std::map<std::pair<unsigned, Memory>, const Counters*> in_order;
    for (const auto& [key, own] : tally.counters)
        in_order[{own.instruction->id, own.memory}] = &own;
    std::string rows, instructions;
    double operations = 0;
    bool begins_block = true;
    for (const auto& [key, own] : in_order) {
        const Instruction& one = *own->instruction;
        const bool is_branch = one.unit == Unit::Branch;
        if (own->memory != Memory::None || (begins_block && !is_branch))
            append(rows, counters_json(*own));
        begins_block = is_branch;
        const bool calls = one.text->name() == "call" && !is_branch;
        const std::string callee =
            calls
                ? " " +
                      one.text->operands[int{one.text->operands[0].kind == ptx::Operand::List}].name
                : "";
        if (one.cost != 0 || calls)
            append(instructions, "[" + place_json(one) + "," +
                                     json_string(one.text->opcode + callee) +
                                     text(",%.0f]", own->traffic.requests));
        operations += operations_in(*own);
    }
    return R"("rows":[)" + rows + R"(],"instructions":[)" + instructions +
           text(R"(],"operations":%f)", operations);
}

}  // namespace

void write_launch(const Work& work, const Tally& tally, const Prediction& prediction,
                  double sampled) {
    const Launch& launch = *work.launch;
    const Card& c = some_card();
    const Registers& registers = registers_of(launch.kernel);
    double tiles = 0, factor_bytes = 0;
    for (const auto& [key, own] : tally.counters) {
        const Instruction& one = *own.instruction;
        if (one.uses_tensor_cores())
            tiles += own.cost, factor_bytes = std::max<double>(factor_bytes, one.source_type.bytes);
    }
    std::string limits, savings;
    for (const auto& [name, us] : prediction.limits)
        append(limits, text(R"("%s":%f)", name.c_str(), us));
    for (const auto& [cause, saving] : prediction.savings)
        append(savings, text(R"("%s":[%f,)", cause.c_str(), saving.us) +
                            (saving.at != nullptr ? place_json(*saving.at)
                                                  : json_string(place(launch.site))) +
                            "]");
    write_line(
        R"({"card":)" + json_string(card() != nullptr ? c.name : "") + R"(,"kernel":)" +
        json_string(launch.name) + text(R"(,"in_graph":%d)", int{work.node != 0}) +
        text(
            R"(,"blocks":%lu,"threads":%lu,"sampled":%.0f,"has_error":%d,"registers":%d,"spilled_bytes":%d,)",
            launch.blocks(), launch.threads(), sampled, int{any_error()}, registers.count,
            registers.spilled_bytes) +
        text(
            R"("us":%f,"fixed_us":%f,"occupancy":%f,"resident":%d,"multiprocessors":%f,"touched":%f,"barriers":%f,)",
            prediction.us, c.kernel_us, prediction.occupancy, prediction.resident_blocks,
            c.multiprocessors, tally.sectors_touched, tally.barriers) +
        text(R"("memory_bytes":%f,"memory_gbs":%f,"peak_gflops":%f,"tensor_share":%f,)",
             prediction.memory_bytes, c.memory_gbs,
             factor_bytes != 0 ? c.tensor_gflops() * 2 / factor_bytes : c.float_gflops(),
             tiles * 4096 / c.tensor_gflops() / 1000 / prediction.us) +
        R"("limits":{)" + limits + R"(},"savings":{)" + savings + "}," + code_json(tally) + "}");
}

void write_span(const Work& work) {
    const Step& step = work.step;
    const std::string name = work.computes()                                            ? step.name
                             : step.action == Action::Memset                            ? "memset"
                             : is_on_host(step.from_space) == is_on_host(step.to_space) ? "copy"
                             : is_on_host(step.to_space)                                ? "download"
                                                                                        : "upload";
    const bool pageable = step.action == Action::Copy &&
                          (step.from_space == Space::Pageable || step.to_space == Space::Pageable);
    write_line(R"({"name":)" + json_string(name) +
               text(R"(,"is_kernel":%d,"pageable":%d,"stream":%d,"begin":%f,"end":%f})",
                    int{work.computes()}, int{pageable}, step.when.stream, work.began_at,
                    work.ended_at));
}

}  // namespace cuda_emulator
