// Times contenders side by side.
#pragma once

#include <chrono>

#include "common/samples.cuh"
#include "common/timers.cuh"
#include "tools/bench/request.cuh"

struct Contender {
    std::string name;
    Work run;
    std::function<bool()> runs_right;  // Runs once from poisoned arrays, and checks.
};

// Verifies each contender, which also warms it up. Then they take turns, so that a change in the
// machine's clocks or load falls on all alike.
inline void race(const Result& common, const std::vector<Contender>& contenders,
                 const std::function<double(const Work&)>& timer, std::vector<Result>& results) {
    for (const Contender& contender : contenders) {
        if (contender.runs_right()) continue;
        fail(contender.name + " gives a wrong result at n = " + std::to_string(common.n));
    }
    std::vector<Samples> samples(contenders.size());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    for (int round = 0; round < 101; round++) {
        if (round >= 3 && std::chrono::steady_clock::now() > deadline) break;
        for (size_t i = 0; i < contenders.size(); i++) samples[i].add(timer(contenders[i].run));
    }
    for (size_t i = 0; i < contenders.size(); i++) {
        const Samples& times = samples[i];
        results.push_back({common.scope, contenders[i].name, common.n, times.median(), times.low(),
                           times.high(), times.size(), common.flushed});
    }
}
