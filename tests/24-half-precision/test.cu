#include "softmax.cuh"
#include "tests/lessons/softmax_checks.cuh"

static void launch(const Element* in, Element* out, int rows, int columns) {
    const Mirror scratch(std::vector<float>(size_t{2} * rows, NAN));
    launch_softmax(in, out, rows, columns, scratch.gpu);
}

TEST_CASE("launch_softmax is right for every length and alignment") { check_softmax(launch); }

TEST_CASE("a long row's sum loses nothing") {
    SoftmaxJob<Element> job(1, 1'000'000);
    launch(job.in.gpu, job.out.gpu, 1, 1'000'000);
    CHECK(job.is_right());
}
