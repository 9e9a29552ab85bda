// The standard headers that common/ includes. Precompiled, they halve a lesson's build.
#pragma once

#include "prelude.h"
// It must come first.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>
