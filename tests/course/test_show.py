"""./course show draws what the code did, right or wrong."""

from xml.etree import ElementTree

from support import Case, course
from tiers import exhaustive

from course.base.paths import ROOT

LEARNERS = ROOT / "tests" / "emulator" / "programs" / "learners"
STREAMS = """
__global__ void mark(int* v) { *v = 1; }
int main() {
    int* v;
    cudaMalloc(&v, 12);
    cudaStream_t a, b;
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaMemsetAsync(v + 2, 0, 4, b);
    cudaEventRecord(start, a);
    mark<<<1, 1, 0, a>>>(v);
    cudaEventRecord(stop, a);
    cudaDeviceSynchronize();
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    for (int i = 0; i < 500; ++i) mark<<<1, 1>>>(v + 1), cudaDeviceSynchronize();
}
"""


class Show(Case):
    def show(self, *words):
        """The picture, with runs of spaces made one."""
        done = course("show", *words, COLUMNS=120)
        self.expect(done, 0)
        return "\n".join(" ".join(line.split()) for line in done.stdout.splitlines())

    def kernel(self, body, length, shape, *options):
        text = f"__global__ void k(int* v) {{ {body} }}\n"
        text += f"int main() {{ int* v; cudaMalloc(&v, {4 * length}); k<<<{shape}>>>(v); }}\n"
        return self.show(self.write("k.cu", text), *options)

    def test_each_element_gets_its_block_thread_and_pass(self):
        loop = "for (int i = blockIdx.x * 2 + threadIdx.x; i < 7; i += 4) v[6 - i] = 1;"
        picture = self.kernel(loop, 7, "2, 2")
        self.assertIn("block 1 0 0 1 1 0 0\nthread 0 1 0 1 0 1 0\npass 2 2 2 1 1 1 1\n", picture)
        self.assertIn("Nothing was missed", picture)

    def test_faults_are_marked_in_text_and_svg(self):
        svg = self.scratch / "k.svg"
        picture = self.kernel("v[1 + blockIdx.x + threadIdx.x] = 1;", 4, "2, 3", "--svg", svg)
        self.assertIn("faults ? # # !", picture)
        words = [element.text for element in ElementTree.parse(svg).iter()]
        for note in (
            "? missed: element 0",
            "# written twice: elements 2 to 3",
            "! out of bounds: element 4",
        ):
            self.assertIn(note, picture)
            self.assertIn(note, words)

    def test_a_long_array_is_drawn_as_bars(self):
        picture = self.show(LEARNERS / "grid-rounded-down.cu")
        self.assertIn("block 2, threads 0 to 255, pass 1: wrote 512 to 767", picture)
        self.assertIn("? missed: elements 768 to 999", picture)
        self.assertNotIn("Other launches", picture)

    def test_a_kernel_that_faults_is_drawn_up_to_the_fault(self):
        picture = self.kernel("v[threadIdx.x < 2 ? threadIdx.x : 1 << 30] = 1;", 100, "1, 4")
        self.assertIn("wrote 0 to 1\n", picture)
        self.assertIn("! out of bounds: element 1073741824", picture)

    def test_lanes_events_and_loops(self):
        picture = self.show(self.write("streams.cu", STREAMS))
        self.assertIn("stream 1 event 1 mark event 2\nstream 2 memset\n", picture)
        self.assertIn("Events 1 and 2 enclose: mark. Perhaps inside, perhaps not: memset.", picture)
        self.assertIn("May overlap: mark with memset.", picture)
        self.assertIn("x500", picture)

    @exhaustive
    def test_lessons(self):
        self.assertIn("pass 3: wrote 19456 to 19999", self.show("3"))
        self.assertIn("Events 2 and 3 enclose: add.", self.show("5", "--n", "1e1"))
        self.assertIn("download with upload", self.show("streams"))

    @exhaustive
    def test_matrices_tiles_trees_and_every_kernel(self):
        picture = self.show("18")
        self.assertRegex(
            picture, r"reads `in`, 96 x 96\n\ncolumn 0 1 2 .*\nrow 0 0 1 2 .*\nrow 1 32 33 "
        )
        self.assertRegex(
            picture, r"reads the shared `tile`, 32 x 32\n\n.*\nrow 0 0 32 64 .*\nrow 1 1 33 "
        )
        self.assertRegex(self.show("15"), r"round 1 w+r+\nround 2 w+r+\.+\n")
        kernels = "".join(f"__global__ void k{i}(int* v) {{ *v = {i}; }}\n" for i in range(6))
        launches = "".join(f"k{i}<<<1, 1>>>(v);" for i in range(6))
        picture = self.show(
            self.write("six.cu", f"{kernels}int main() {{ int* v; cudaMalloc(&v, 4); {launches} }}")
        )
        self.assertEqual(picture.count("1 block of 1 thread: `v`"), 6)

    @exhaustive
    def test_bad_input(self):
        self.expect(course("show", "99"), 2, "01-single-block")
        self.expect(course("show", "1", "--n", "0"), 2, "--n")
        self.expect(course("show", "missing.cu"), 2, "missing.cu")
        empty = self.write("empty.cu", "int main() {}")
        self.expect(course("show", empty), 1, "nothing to draw")
        self.expect(course("show", "1", "--svg", empty), 2, "overwrite")
        self.assertEqual(empty.read_text(), "int main() {}")
