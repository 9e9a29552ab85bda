"""Fetching tools, from a folder of mock wheels and a mock apt. No network is used."""

import contextlib
import importlib.util
import io
import os
import zipfile
from unittest import mock

from support import Case

from course.base import fetch
from course.base.console import CourseError
from course.base.system import capture
from course.toolchain import provision

MESON_VERSION = fetch.PYPI["mesonbuild"].partition("==")[2]
# Like a new container's, this apt knows no package until lists are fetched.
APT = """
case "$*" in
  *Dir::State::Lists*update) touch "$0.updated";;
  *Dir::State::Lists*download*) [ -e "$0.updated" ] && touch package.deb;;
  *) echo "E: Unable to locate package"; exit 100;;
esac
"""


class Setup(Case):
    def setUp(self):
        super().setUp()
        self.tools = self.scratch / "a checkout" / "tools"
        self.said = io.StringIO()
        variables = {
            "PATH": f"{self.scratch / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.scratch),
        }
        patches = contextlib.ExitStack()
        self.addCleanup(patches.close)
        patches.enter_context(mock.patch.object(fetch, "TOOLS", self.tools))
        patches.enter_context(mock.patch.object(fetch, "OWN", self.tools.parent))
        patches.enter_context(mock.patch.dict(os.environ, variables))
        patches.enter_context(contextlib.redirect_stderr(self.said))
        provision.program.cache_clear()
        self.script("bin/meson", "echo 1.0.1")
        self.script("bin/apt-get", APT)

    def offer_meson(self):
        if not importlib.util.find_spec("pip"):
            self.skipTest("this Python has no pip")
        name = f"meson-{MESON_VERSION}"
        files = {
            "mesonbuild/__init__.py": "",
            "mesonbuild/mesonmain.py": "def main(): print('the fetched one')",
            f"{name}.dist-info/METADATA": "Metadata-Version: 2.1\nName: meson\n"
            f"Version: {MESON_VERSION}\n",
            f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            f"{name}.dist-info/entry_points.txt": "[console_scripts]\n"
            "meson = mesonbuild.mesonmain:main\n",
            f"{name}.dist-info/RECORD": "",
        }
        with zipfile.ZipFile(self.scratch / f"{name}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)

    def test_only_clang_is_kept_of_its_package_and_a_failed_fetch_leaves_nothing(self):
        if not importlib.util.find_spec("pip"):
            self.skipTest("this Python has no pip")
        with self.assertRaisesRegex(CourseError, "pip install --target"):
            provision.clang()
        self.assertIsNone(provision.find_clang())
        name = fetch.PYPI["ziglang"].replace("==", "-")
        facts = "Metadata-Version: 2.1\nName: {}\nVersion: {}\n".format(*name.split("-"))
        with zipfile.ZipFile(self.scratch / f"{name}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.dist-info/METADATA", facts)
            wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            for path in ("zig", "lib/include/stddef.h", "lib/std/std.zig"):
                wheel.writestr(f"ziglang/{path}", "#!/bin/sh\necho clang")
        self.assertEqual(capture([provision.clang() / "zig"]), (0, "clang\n"))
        self.assertEqual([one.name for one in provision.clang().glob("lib/*")], ["include"])

    def test_a_new_enough_meson_is_used_and_nothing_is_fetched(self):
        installed = self.script("bin/meson", "echo 1.12.0")
        self.assertEqual(provision.program("meson"), str(installed))
        self.assertFalse(self.tools.exists())

    def test_an_old_meson_is_replaced_by_one_that_survives_a_move(self):
        self.offer_meson()
        leftover = self.tools / "partial" / "bin"
        leftover.mkdir(parents=True)  # As after an interrupted set-up.
        program = os.path.relpath(provision.program("meson"), self.tools)
        self.assertRegex(self.said.getvalue(), "Installing .*meson")
        moved = self.tools.rename(self.scratch / "别处")
        self.assertEqual(capture([moved / program]), (0, "the fetched one\n"))

    def test_a_failed_fetch_gives_the_remedy_and_leaves_nothing(self):
        with self.assertRaisesRegex(CourseError, "(?s)could not fetch meson.*pip install"):
            provision.program("meson")
        self.assertEqual([path.name for path in self.tools.iterdir()], ["lock"])

    def test_doctest_comes_from_apt_even_with_no_package_lists(self):
        header = "$3/usr/include/doctest/doctest.h"
        self.script("bin/dpkg-deb", f'mkdir -p "$(dirname "{header}")"; touch "{header}"')
        with mock.patch.dict(os.environ, CXX="false"):
            self.assertEqual(provision.doctest(), str(self.tools / "doctest/usr/include"))

    def test_pip_comes_from_apt_where_python_has_none(self):
        wheels = "usr/share/python-wheels"
        self.script("bin/dpkg-deb", f'mkdir -p "$3/{wheels}"; touch "$3/{wheels}/pip-1.whl"')
        with mock.patch("importlib.util.find_spec", lambda _: None):
            self.assertEqual(fetch.pip_words(), [self.tools / "pip" / wheels / "pip-1.whl/pip"])

    def test_a_full_disk_is_not_blamed_on_the_network(self):
        self.script("bin/dpkg-deb", "echo 'write: No space left on device'; seq 9; exit 2")
        with self.assertRaisesRegex(CourseError, "No space left on device\nMake room") as raised:
            fetch.package("doctest")
        self.assertNotIn("network", str(raised.exception))
