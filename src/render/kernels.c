#include "render/kernels.h"

#include <sys/auxv.h>

extern const Kernels kernels_base, kernels_avx2, kernels_neon;

static gpointer list_available(G_GNUC_UNUSED gpointer data)
{
    static const Kernels *list[3];
    const Kernels **next = list;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        *next++ = &kernels_avx2;
#elif defined(__arm__)
    if (getauxval(AT_HWCAP) & HWCAP_ARM_NEON)
        *next++ = &kernels_neon;
#endif
    *next = &kernels_base;
    return list;
}

const Kernels *const *kernels_available(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_available, NULL);
}

const Kernels *kernels_choose(void)
{
    const char *name = g_getenv("DIORAMA_SIMD");
    for (const Kernels *const *kernels = kernels_available(); name && *kernels; kernels++)
        if (g_ascii_strcasecmp(name, (*kernels)->name) == 0)
            return *kernels;
    return kernels_available()[0];
}
