#include "render/kernels.h"

#include <pthread.h>
#include <sys/auxv.h>

extern const Kernels kernels_base, kernels_avx2, kernels_avx512, kernels_neon;

static const Kernels *available[4];

static void list_available(void)
{
    const Kernels **next = available;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
        /* Processors without VBMI slow their clocks for the wider vectors. */
        if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
            *next++ = &kernels_avx512;
        *next++ = &kernels_avx2;
    }
#elif defined(__arm__)
    if (getauxval(AT_HWCAP) & HWCAP_ARM_NEON)
        *next++ = &kernels_neon;
#endif
    *next = &kernels_base;
}

const Kernels *const *kernels_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_available);
    return available;
}

const Kernels *kernels_choose(void)
{
    const char *name = g_getenv("DIORAMA_SIMD");
    for (const Kernels *const *kernels = kernels_available(); name && *kernels; kernels++)
        if (g_ascii_strcasecmp(name, (*kernels)->name) == 0)
            return *kernels;
    return kernels_available()[0];
}
