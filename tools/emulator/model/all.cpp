// This folder as one unit, which compiles much sooner than its files one by one.
#include "card.cpp"
#include "counter.cpp"
#include "durations.cpp"
#include "latency.cpp"
#include "profile.cpp"
#include "schedule.cpp"
#include "tally.cpp"
