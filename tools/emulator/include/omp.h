// OpenMP's functions. They are g++'s own, whose header Clang cannot read.
#pragma once

#ifndef __clang__
#include_next <omp.h>
#else
extern "C" {
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_max_threads();
int omp_get_num_procs();
int omp_in_parallel();
void omp_set_num_threads(int threads);
void omp_set_dynamic(int dynamic);
double omp_get_wtime();
double omp_get_wtick();
}
#endif
