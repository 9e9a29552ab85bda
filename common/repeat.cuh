// Times work many times, and takes the median.
#pragma once

#include "common/samples.cuh"
#include "common/timers.cuh"

inline Samples take_samples(Timer timer, const Work& work) {
    const size_t timings_before = event_timings;
    timer(work);  // The warm-up: it pays the costs that come only once.
    Samples samples;
    const bool varies =
        !on_emulator() || event_timings == timings_before;  // A prediction does not.
    do {
        samples.add(timer(work));
    } while (varies && !samples.enough());
    return samples;
}

// Prints the median and the spread, and returns the median.
inline double repeat(const std::string& label, Timer timer, const Work& work) {
    const Samples samples = take_samples(timer, work);
    samples.print(label);
    return samples.median();
}

// The same, in silence.
inline double repeat(Timer timer, const Work& work) { return take_samples(timer, work).median(); }
