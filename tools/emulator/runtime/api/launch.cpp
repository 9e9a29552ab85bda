// Launches, and what device code asks of the runtime.
#include <climits>
#include <exception>

#include "api/call.h"

namespace cuda_emulator {
namespace {

thread_local Configuration* configuration = nullptr;
thread_local Site marked_launch = nullptr;

long long pass_cycles(long long count) {
    static long long cycles = 0;
    const InMode runtime(Mode::Runtime);
    if (running != nullptr) announce(&Observer::read_device_clock, count);
    return cycles += count;
}

void check_shared(const Launch& launch, const Facts& facts) {
    const size_t most = most_dynamic_shared_bytes(facts), fixed = facts.static_shared_bytes;
    if (launch.shared_bytes <= most) return;
    const bool could_fit = launch.shared_bytes <= most_shared_bytes - fixed;
    refuse("bad-launch",
           text("asks for %zu bytes of shared memory, and the limit is %zu", launch.shared_bytes,
                most) +
               (fixed != 0 ? text(" beside the kernel's own %zu", fixed) : ""),
           !could_fit ? "the third value in <<<...>>> is shared memory for one block, not for the "
                        "grid; no block has more than 227 KiB"
           : most + fixed == usual_shared_bytes
               ? "use less, or first raise the kernel's limit: cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"
               : "that limit is the one that cudaFuncSetAttribute was given for this kernel");
}

void check_shape(const Launch& launch, size_t bound) {
    const dim3 grid = launch.grid, block = launch.block;
    if (launch.blocks() == 0)
        refuse("bad-launch", "has no blocks",
               "round the block count up, as (n + threads - 1) / threads, and skip the launch when "
               "n is 0 @blocks");
    if (launch.threads() == 0)
        refuse("bad-launch", "has no threads in a block",
               "the second value in <<<blocks, threads>>> must be from 1 to 1024 @launch");
    if (block.x > 1024 || block.y > 1024 || launch.threads() > 1024) {
        refuse(
            "bad-launch",
            text("has %s threads in a block, and the limit is 1024", describe_shape(block).c_str()),
            "use several smaller blocks; the order is <<<blocks, threads>>> @blocks");
    }
    if (block.z > 64)
        refuse("bad-launch", text("has blocks %u threads deep, and the limit is 64", block.z),
               "put the long side of a block in x");
    if (grid.x > INT_MAX || grid.y > 65535 || grid.z > 65535) {
        refuse("bad-launch",
               text("has %s blocks, and the limit is 2147483647 x 65535 x 65535",
                    describe_shape(grid).c_str()),
               "check for a negative count, or let each thread do several elements @stride");
    }
    if (bound != 0 && launch.threads() > bound) {
        refuse("bad-launch",
               text("has %lu threads in a block, and its __launch_bounds__ allow %zu",
                    launch.threads(), bound),
               "use smaller blocks, or raise the bound");
    }
}

// Lets the kernel's parameters name the arrays. False if one is a host's view of a device variable.
bool adopt_parameters(const Launch& launch) {
    for (const Parameter& parameter : launch.parameters) {
        Region* region = find_region(parameter.pointer);
        if (region == nullptr) continue;
        if (region->origin != Origin::Variable) {
            if (region->element.size == 0) region->element = parameter.element;
            if (region->base == parameter.pointer || region->name == nullptr)
                region->name = parameter.name;
        } else if (!region->host_can_touch() && !region->address_given) {
            error(Report("host-pointer-in-kernel",
                         text("the kernel was given the host's address of the device variable `%s`",
                              region->name),
                         launch.site)
                      .advise("use the variable by its name inside the kernel, or get its address "
                              "with cudaGetSymbolAddress"));
            return false;
        }
    }
    return true;
}

void run_launch(const Work& work) {
    if (!adopt_parameters(*work.launch)) sticky_error = cudaErrorIllegalAddress;
    if (dynamic_shared != nullptr) dynamic_shared->resize(work.launch->shared_bytes);
    run_blocks(*work.launch);
}

}  // namespace

void mark_launch() {
    const Locked locked;
    marked_launch = here();
}

Configuration::Configuration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
    : grid(grid),
      block(block),
      shared_bytes(shared_bytes),
      stream(stream),
      site(marked_launch),
      outer(configuration) {
    configuration = this;
}

Configuration::~Configuration() {
    configuration = outer;
    if (used || std::uncaught_exceptions() != 0) return;
    const auto fail = [] {
        refuse("bad-launch", "names a function that is not a kernel",
               "mark the function __global__ @launch", {}, cudaErrorInvalidDeviceFunction);
    };
    runtime_call(fail, "the launch");
}

void launch(const Kernel& kernel) {
    const Locked locked;
    Configuration* given = configuration;
    if (given != nullptr && std::exchange(given->used, true)) given = nullptr;
    const auto enqueue = [&] {
        const Site site = Call::current->site = given != nullptr ? given->site : caller_site();
        if (given == nullptr)
            refuse("bad-launch", "has no <<<blocks, threads>>>",
                   "a kernel is launched, not called @launch", {}, cudaErrorInvalidConfiguration);
        const auto launch = std::make_shared<Launch>(
            Launch{kernel.name, site, given->grid, given->block, given->shared_bytes, kernel.run});
        const char* bytes = static_cast<const char*>(kernel.arguments);
        launch->arguments.assign(bytes, bytes + kernel.argument_bytes);
        launch->parameters.assign(kernel.parameters, kernel.parameters + kernel.parameter_count);
        if (pretence.idle_kernels) launch->run = [](void*) {};
        launch->has_guard = kernel.facts.has_guard;
        check_shape(*launch, kernel.facts.most_threads);
        check_shared(*launch, kernel.facts);
        const Step step{.name = kernel.name, .grid = launch->grid, .block = launch->block};
        enqueue_work(stream_of(given->stream),
                     {step, text("the kernel `%s`", kernel.name), run_launch, site, launch});
    };
    runtime_call(enqueue, text("the launch of `%s`", kernel.name).c_str());
}

}  // namespace cuda_emulator

// The device's clock moves when it is looked at, so that a kernel that spins on it ends.
long long clock64() { return cuda_emulator::pass_cycles(1009); }
void __nanosleep(unsigned nanoseconds) { cuda_emulator::pass_cycles(nanoseconds); }

void __trap() {
    using namespace cuda_emulator;
    mode = Mode::Runtime;
    faults.add(Report("crash", describe_thread() + " called __trap"));
    abandon_launch(cudaErrorLaunchFailure);
}
