"""Source files as editors save them."""

import codecs
import re

from support import Case

from course.base.encoding import clean_source, decode
from course.base.paths import ROOT

# In GBK the last character of the comment ends in the byte of a backslash.
TEXT = "// 向量加法 乗\nint x = 1;\n"
SAVED = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "UTF-8 with a mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "UTF-16 with no mark": TEXT.encode("utf-16-le"),
    "UTF-32": TEXT.encode("utf-32"),
    "GBK": TEXT.encode("gbk"),
    "a DOS end mark": TEXT.encode() + b"\x1a",
}


class Encoding(Case):
    def test_every_encoding_gives_the_same_text(self):
        self.assertIn(b"\\\n", SAVED["GBK"])
        for name, data in SAVED.items():
            with self.subTest(name):
                self.assertEqual(decode(data), TEXT)

    def test_a_long_file_in_utf_8_is_never_taken_for_a_code_page(self):
        page = (ROOT / "docs/performance.md").read_text(encoding="utf-8")
        for cut in range(0, 1000, 50):  # Tables look like noise, so it matters where one looks.
            text = page[cut:] + "2 × 3 µs\n"
            self.assertEqual(decode(text.encode()), text, cut)

    def test_no_comment_swallows_the_next_line_however_it_is_read(self):
        comments = {"gbk": "完成 乗", "cp932": "配列の表", "cp950": "成功", "cp1252": "Díaz’s"}
        for encoding, comment in comments.items():
            for start in (b"", "// café\n".encode("cp1252"), codecs.BOM_UTF8):
                text = decode(start + f"int a;  // {comment}\r\nint b;\n".encode(encoding))
                code = re.sub(r"//(\\\n|.)*", "", text)
                self.assertEqual(code.split(), ["int", "a;", "int", "b;"], (encoding, start))

    def test_a_clean_file_is_not_copied(self):
        source = self.write("a.cu", TEXT)
        self.assertEqual(clean_source(source, self.scratch / "copies").path, source)
        self.assertFalse((self.scratch / "copies").exists())

    def test_an_unclean_header_is_copied_with_the_file_that_includes_it(self):
        source = self.write("src/a.cu", '#include "../lib/b.cuh"\n')
        header = self.write("lib/b.cuh", ('#include "b.cuh"\n' + TEXT).encode("utf-16"))
        copy = clean_source(source, self.scratch / "copies").path
        expected = f'#line 1 "{header}"\n#include "b.cuh"\n{TEXT}'
        self.assertEqual((copy.parent / "../lib/b.cuh").read_bytes(), expected.encode())
