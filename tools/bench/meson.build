# The arguments that compile lesson.cu for each lesson whose lesson.ini has `bench`.
bench_arguments = {}
foreach step : steps
  if step['bench'] != ''
    bench_arguments += {
      step['lesson']: [
        '-DLESSON_NAME="@0@"'.format(step['lesson']),
        '-DLESSON_HEADER="@0@/@1@"'.format(step['folder'], step['bench'].split()[0]),
        '-DLESSON_NAMESPACE=lesson_' + step['lesson'].underscorify(),
        '-DLESSON_' + step['bench'].split()[1].underscorify().to_upper(),
      ],
    }
  endif
endforeach
if not have_cuda
  subdir_done()
endif

bench_lessons = []
foreach lesson, arguments : bench_arguments
  bench_lessons += static_library(
    lesson,
    'lesson.cu',
    cuda_args: arguments,
    dependencies: gpu_dep,
    build_by_default: false,
  ).extract_all_objects(recursive: false)
endforeach

probe = [meson.get_compiler('cuda').cmd_array(), '-M', '-x', 'c++', '-include', 'cublas_v2.h', '/dev/null']
have_cublas = run_command(probe, check: false).returncode() == 0
bench = executable(
  'bench',
  'libraries.cu',
  'main.cu',
  objects: bench_lessons,
  cuda_args: have_cublas ? '-DHAVE_CUBLAS' : [],
  link_args: have_cublas ? '-lcublas' : [],
  dependencies: gpu_dep,
  # Otherwise Meson switches on CUB's and Thrust's assertions, which slow their kernels.
  override_options: {'b_ndebug': 'true'},
  build_by_default: false,
)
