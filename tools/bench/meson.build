if not have_cuda
  subdir_done()
endif

# What a lesson brings to the benchmark besides its kernel; see lesson.cu.
bench_roles = {
  '01-single-block': '-DONE_BLOCK',
  '06-cpu-comparison': '-DPAGEABLE_TRIP',
  '08-bandwidth': '-DCPU_LOOP',
  '10-pinned-memory': '-DPINNED_TRIP',
  '11-streams': '-DSTREAMED_TRIP',
  '12-staging': '-DSTAGED_TRIP',
}
bench_lessons = []
foreach lesson : lessons
  bench_lessons += static_library(
    lesson,
    'lesson.cu',
    cuda_args: [
      '-DLESSON_NAME="@0@"'.format(lesson),
      '-DLESSON_HEADER="lessons/@0@/add.cuh"'.format(lesson),
      '-DLESSON_NAMESPACE=lesson_' + lesson.underscorify(),
      bench_roles.get(lesson, []),
    ],
    include_directories: root_include,
    dependencies: gpu_openmp_dep,
    build_by_default: false,
  ).extract_all_objects(recursive: false)
endforeach

bench = executable(
  'bench',
  'libraries.cu',
  'main.cu',
  objects: bench_lessons,
  include_directories: root_include,
  dependencies: gpu_openmp_dep,
  # Otherwise Meson switches on CUB's and Thrust's assertions, which slow their kernels.
  override_options: {'b_ndebug': 'true'},
  build_by_default: false,
)
