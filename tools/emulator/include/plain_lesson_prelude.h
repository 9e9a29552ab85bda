// The same headers, precompiled for the twins of the host's loops.
#pragma once

#include "lesson_prelude.h"
