"""./course test tries every lesson and tool. COURSE_ALL_TESTS=1 also tries every variant."""

import os
import unittest

ALL = bool(os.environ.get("COURSE_ALL_TESTS"))
exhaustive = unittest.skipUnless(ALL, "COURSE_ALL_TESTS is not set")
