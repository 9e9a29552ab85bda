// endless-kernel: no thread ends within the time limit.
#pragma once

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

// It counts its thread's processor time, so a busy machine does not set it off.
class Watchdog : public Observer {
public:
    Watchdog() {
        own_ = this;
        struct sigaction action{};
        action.sa_handler = on_tick;
        action.sa_flags = SA_RESTART;
        sigaction(SIGVTALRM, &action, nullptr);
    }

    void work_began(const Work& work) override {
        if (work.launch == nullptr) return;
        ticks_ = ticks_in_launch_ = 0;
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = SIGVTALRM;
        event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
        ticking_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
        if (ticking_) tick_every(settings().timeout_seconds / ticks_in_limit);
    }

    void work_ended(const Work&) override {
        if (std::exchange(ticking_, false)) timer_delete(timer_);
    }

    void block_began(const Block& block) override {
        if (!slow_) return;
        slow_ = false;
        remark({block.launch.site,
                text("`%s` has run %lu of its %s; the rest will take long, so try a smaller size",
                     block.launch.name, block.id, plural(block.launch.blocks(), "block").c_str())});
    }

private:
    static void on_tick(int) { own_->tick(__builtin_return_address(0)); }

    void tick_every(double seconds) {
        const auto nanoseconds = static_cast<long>(seconds * 1e9) + 1;
        const timespec period{nanoseconds / 1000000000, nanoseconds % 1000000000};
        const itimerspec setting{period, period};
        timer_settime(timer_, 0, &setting, nullptr);
    }

    void tick(const void* handler_return) {
        if (running == nullptr) return;
        const Block& block = *running->block;
        if (++ticks_in_launch_ == ticks_in_limit && block.id < block.launch.blocks() / 20)
            slow_ = true;
        const std::uint64_t progress = block.serial * 2048 + block.ended;
        ticks_ = progress_ == progress ? ticks_ + 1 : 1;
        progress_ = progress;
        if (ticks_ <= ticks_in_limit) return;
        // Only the kernel's own code is safe to leave: the runtime may be holding a lock of libc's.
        if (mode != Mode::Kernel) return tick_every(0.001);
        mode = Mode::Runtime;
        const Site inside = interrupted_site(handler_return);
        const Site site = !place(inside).empty()        ? inside
                          : running->barrier != nullptr ? site_of(running->barrier)
                                                        : block.launch.site;
        std::string advice = "check that each loop's index moves towards its end @stride";
        if (std::getenv("CUDA_EMULATOR_TIMEOUT") == nullptr)
            advice += "; if the kernel is only slow, set CUDA_EMULATOR_TIMEOUT to more seconds";
        faults.add(
            Report("endless-kernel",
                   text("the kernel `%s` was stopped in %s, after %g s in which no thread ended",
                        block.launch.name, describe_thread().c_str(), settings().timeout_seconds),
                   site)
                .note(block.launch.site, "it was launched here")
                .advise(advice));
        stop_program();
    }

    static constexpr int ticks_in_limit = 10;
    static inline Watchdog* own_ = nullptr;
    timer_t timer_{};
    std::uint64_t progress_ = 0;
    int ticks_ = 0, ticks_in_launch_ = 0;
    bool ticking_ = false;
    volatile bool slow_ = false;  // The launch ends, but at this rate not for minutes.
};

}  // namespace cuda_emulator
