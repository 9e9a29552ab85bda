"""./course site, served under a base path and read in a real browser.

With SCREENSHOTS=DIR, pictures of some pages are left there.
"""

import functools
import http.server
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import unquote, urldefrag

from needs import program, use
from support import Case, copy_checkout, course, lend_tools
from tiers import exhaustive

from course.base import fetch
from course.base.paths import ROOT
from course.catalog.lessons import all_lessons

BASE = "teaching/cuda%20course"
LESSON = "lessons/03-grid-stride/index.html"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1400, "height": 900}
FACTS = """() => {
    const article = document.querySelector("article"), prose = article.cloneNode(true);
    prose.querySelectorAll("code").forEach(code => code.remove());
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    return {
        links: all("a[href]", link => link.href),
        ids: all("[id]", element => element.id),
        pictures: all("article img", picture => picture.naturalWidth),
        counts: ["pre", "table", "details"].map(tag => article.querySelectorAll(tag).length),
        prose: prose.textContent,
        spill: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    };
}"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Folders(Case):
    def test_a_folder_with_other_files_is_refused(self):
        self.write("mine/notes.txt", "mine")
        self.expect(course("site", self.scratch / "mine"), 2, "not empty")

    def test_no_link_publishes_an_answer_or_a_private_check(self):
        root = copy_checkout(self.scratch / "copy", lend_tools)
        kept_back = ["tests/02-many-blocks/solution.cu", "tests/02-many-blocks/Private.cu"]
        kept_back += ["docs/solutions.md", "docs/private/marks.csv", ".course/backups/a.cu"]
        kept_back += ["lessons/02-many-blocks/exercise_old.cu", "tests/02-many-blocks/right/a.edit"]
        for name in kept_back:
            self.write(f"copy/{name}", "not_for_students")
        (root / "docs/answer.cu").symlink_to(root / kept_back[0])
        links = (f"[a](../{name})" for name in (*kept_back, "docs/answer.cu", "LICENSE"))
        self.write("copy/docs/mine.md", " ".join(links))
        script = "from course.publishing.site import *; stage_all(Path(sys.argv[1]))"
        words = [sys.executable, "-c", script, self.scratch / "staged"]
        subprocess.run(words, cwd=root / "tools", check=True)
        files = [file for file in self.scratch.glob("staged/**/*") if file.is_file()]
        self.assertEqual([file for file in files if b"not_for_students" in file.read_bytes()], [])
        self.assertEqual(
            (self.scratch / "staged/docs/mine.md").read_text(), "a " * 8 + "[a](../LICENSE.md)"
        )

    @exhaustive
    def test_a_rebuild_keeps_other_files_and_no_answer_is_published(self):
        fetch.package("zensical")
        root, site = copy_checkout(self.scratch / "copy", lend_tools), self.scratch / "site"
        self.write("copy/lessons/03-grid-stride/exercise.cu", "// my_own_answer")
        self.write("site/.course-site", "old.html\n../copy/LICENSE")
        self.write("copy/tests/90-mine/starter.cu", "")
        self.write("copy/lessons/90-mine/README.md", "# A teacher's task")
        old, mine = self.write("site/old.html", ""), self.write("site/CNAME", "mine")
        self.expect(course("site", site, root=root), 0)
        self.assertEqual([path.exists() for path in (old, mine, root / "LICENSE")], [0, 1, 1])
        page = (site / "lessons/03-grid-stride/exercise.cu.html").read_text(encoding="utf-8")
        self.assertIn("YOUR CODE", page)
        self.assertIn("90-mine/index.html", page)
        self.assertNotIn("my_own_answer", page)


@exhaustive
class InABrowser(Case):
    @classmethod
    def setUpClass(cls):
        use("playwright")
        from playwright.sync_api import expect, sync_playwright

        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.site, cls.eventually = Path(scratch.name, unquote(BASE)), staticmethod(expect)
        done = course("site", cls.site)
        assert done.returncode == 0, done.output
        handler = functools.partial(Quiet, directory=scratch.name)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.shutdown)
        cls.address = f"http://127.0.0.1:{server.server_port}/{BASE}/"
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        expect.set_options(timeout=60_000)
        cls.browser = playwright.chromium.launch(
            executable_path=program("chromium", "google-chrome")
        )

    def open(self, name, viewport=DESKTOP, **options):
        """Any request that fails or leaves the site fails the test."""
        context, faults = self.browser.new_context(viewport=viewport, **options), []
        self.addCleanup(context.close)
        self.addCleanup(lambda: self.assertEqual(faults, []))
        context.route(
            lambda url: not url.startswith(self.address),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        context.on("response", lambda got: got.status < 400 or faults.append(got.url))
        context.on("weberror", lambda failure: faults.append(failure.error))
        page = context.new_page()
        page.goto(self.address + name)
        return page

    def picture(self, page, name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.wait_for_timeout(700)
            page.screenshot(path=f"{folder}/{name}.png")

    def test_every_page_is_whole_and_fits_a_phone(self):
        page, facts = self.open("index.html", PHONE), {}
        self.picture(page, "phone")
        for file in self.site.rglob("*.html"):
            if "steps" in file.parts:  # Hundreds of listings, made as the lessons' own are.
                continue
            page.goto(self.address + str(file.relative_to(self.site)))
            facts[file] = page.evaluate(FACTS)
        self.assertGreater(len(facts), 60)
        for file, found in facts.items():
            with self.subTest(str(file.relative_to(self.site))):
                self.assertLessEqual(found["spill"], 0)
                self.assertNotIn(0, found["pictures"])
                self.assertNotRegex(found["prose"], r"`|\*\*|\]\(|\\[<*|]|<!--|\n *(- |\d\. |\|)")
                for link in set(found["links"]):
                    url, anchor = urldefrag(link)
                    self.assertTrue(url.startswith(self.address), link)
                    target = self.site / unquote(url.removeprefix(self.address))
                    target = target / "index.html" if target.is_dir() else target
                    self.assertTrue(target.is_file(), link)
                    self.assertTrue(not anchor or unquote(anchor) in facts[target]["ids"], link)
        for source in (*ROOT.glob("lessons/*/README.md"), *ROOT.glob("docs/*.md")):
            name = re.sub(r"README$", "index", str(source.relative_to(ROOT).with_suffix("")))
            text = source.read_text(encoding="utf-8")
            parts = (r"(?ms)^ *```.*?^ *```", r"(?m)^\| ?:?--", r"(?m)^<details>")
            counts = [len(re.findall(part, text)) for part in parts]
            self.assertEqual(facts[self.site / f"{name}.html"]["counts"], counts, name)

    def test_the_widest_tables_fit_a_desktop(self):
        page = self.open("docs/performance.html")
        self.eventually(page.locator(".md-typeset__scrollwrap").first).to_be_attached()
        page.locator("table").first.scroll_into_view_if_needed()
        self.picture(page, "table")
        spill = "all => all.map(one => one.scrollWidth - one.clientWidth)"
        self.assertEqual(max(page.locator(".md-typeset__scrollwrap").evaluate_all(spill)), 0)

    def test_the_home_page_starts_with_a_way_in_and_the_chart(self):
        for screen in (PHONE, DESKTOP):
            page = self.open("index.html", screen)
            chart = page.locator("img[src$='climb.svg']").bounding_box()
            self.assertLess(chart["y"], 1.25 * screen["height"])
            self.eventually(page.locator(".md-button--primary")).to_be_in_viewport()
            page.locator(".md-button--primary").click()
            page.wait_for_url(f"**/{all_lessons()[0].name}/index.html")

    def test_search(self):
        page = self.open(LESSON)
        page.locator(".md-search__button").click()
        page.get_by_role("combobox").fill("bank conflict")
        result = page.locator("ol a[href*='19-bank-conflicts']").first
        self.eventually(result).to_be_visible()
        self.picture(page, "search")
        result.click()
        self.eventually(page.locator("h1")).to_contain_text("19. Bank conflicts")

    def test_the_sidebar_and_the_way_through(self):
        page = self.open("index.html")
        self.picture(page, "start")
        sidebar = page.locator(".md-sidebar--primary").inner_text()
        self.assertRegex(
            sidebar,
            r"(?s)Part 1.*01\. .*13\. .*Part 2.*14\. .*23\. .*Part 3.*24\. .*32\. .*The manual",
        )
        for lesson in all_lessons():
            page.locator(".md-footer__link--next").click()
            page.wait_for_url(f"**/{lesson.name}/index.html")
        page.locator(".md-footer__link--prev").click()
        page.wait_for_url(f"**/{all_lessons()[-2].name}/index.html")

    def test_diffs_copying_hints_and_themes(self):
        page = self.open(LESSON, permissions=["clipboard-read", "clipboard-write"])

        def background(selector):
            style = page.locator(selector).first.evaluate(
                "e => getComputedStyle(e).backgroundColor"
            )
            return list(map(float, re.findall(r"[\d.]+", style)))

        (red, green, *_), (less_red, more_green, *_) = background(".gd"), background(".gi")
        self.assertTrue(red > green and more_green > less_red)
        colours = "all => new Set(all.map(e => getComputedStyle(e).color)).size"
        self.assertGreater(page.locator(".gi span").evaluate_all(colours), 2)
        source = (ROOT / LESSON).with_name("README.md").read_text(encoding="utf-8")
        page.locator(".language-diff button").first.click()
        diff = page.evaluate("navigator.clipboard.readText()").replace("\n \n", "\n\n")
        self.assertIn(f"```diff\n{diff}\n```", source)
        commands = page.locator(".language-sh").first
        commands.locator("button").first.click()
        self.assertRegex(page.evaluate("navigator.clipboard.readText()"), r"^\./course check 03")
        page.locator(".language-console").first.locator("button").first.click()
        copied = page.evaluate("navigator.clipboard.readText()")
        self.assertEqual(copied.strip(), "./course run 03.1")
        hint = page.locator("details").first
        self.eventually(hint.locator("p")).to_be_hidden()
        hint.locator("summary").click()
        self.eventually(hint.locator("p")).to_contain_text("two strides")
        self.picture(page, "hints")
        self.assertGreater(min(background("body")[:3]), 200)
        page.locator("label[title*='dark']").click()
        self.eventually(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
        page.goto(self.address + "lessons/18-tiles/index.html")
        self.assertLess(max(background("body")[:3]), 60)
        self.picture(page, "dark")
