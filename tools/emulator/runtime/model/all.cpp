// This folder as one unit, with the two observers that use it.
#include "card.cpp"
#include "durations.cpp"
#include "observers/counter.cpp"
#include "observers/schedule.cpp"
#include "optimiser.cpp"
#include "profile.cpp"
#include "requests.cpp"
#include "tally.cpp"
