#include <cmath>

__global__ void literal(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    for (int k = 0; k < 64; k++)
        value = 3.7 * value * (1.0 - value); // expect: implicit-double '3.7'
    x[i] = value;
}

__global__ void constant(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    for (int k = 0; k < 64; k++)
        value = value * value * M_PI + value; // expect: implicit-double 'M_PI'
    x[i] = value;
}

__global__ void suffixed(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i], rate = 3.7;
    for (int k = 0; k < 64; k++)
        value = rate * value * (1.0f - value);
    x[i] = value;
}

__global__ void double_data(double *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 64; k++)
        x[i] = 3.7 * x[i] * (1.0 - x[i]);
}

__global__ void wide_on_purpose(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < 64; k++)
        sum += 0.1 * x[i + k * 256];
    x[i] = 3.7 * (double)x[i] + sum;
}

void launch(float *x, double *y)
{
    literal<<<16384, 256>>>(x);
    constant<<<16384, 256>>>(x);
    suffixed<<<16384, 256>>>(x);
    double_data<<<16384, 256>>>(y);
    wide_on_purpose<<<16384, 256>>>(x);
}

// However the constant is spelled. Nothing launches these.
#define ITERATE(name)                                  \
    __global__ void name(float *x, int n)              \
    {                                                  \
        int i = blockIdx.x * blockDim.x + threadIdx.x; \
        float v = x[i];                                \
        for (int k = 0; k < 64; k++)                   \
            v = name##_step(v, n);                     \
        x[i] = v;                                      \
    }

constexpr double kRate = 0.51;
const double kTable[2] = {0.51, 0.3};
#define RATE (1.0 / 3.0)
#define DAMP(v) ((v) * 0.51 + 0.3)
template <typename T> struct Traits {
    static constexpr double rate = 0.51;
};
__device__ double rate() { return 0.51; }

#define STEP(name) __device__ float name##_step(float v, int n); ITERATE(name) __device__ float name##_step(float v, int n)

STEP(named) { return v * kRate + v; } // expect: implicit-double 'kRate'
STEP(local) { constexpr double A = 0.51, B = 0.3; return v * A + B; } // expect: implicit-double 'A'
STEP(unchanged) { double a = 0.51; return v * a + v; } // expect: implicit-double 'a'
STEP(macro) { return v * RATE + v; } // expect: implicit-double 'RATE'
STEP(macro_body) { return DAMP(v); } // expect: implicit-double 'DAMP'
STEP(trait) { return v * Traits<float>::rate + v; } // expect: implicit-double 'Traits<float>::rate'
STEP(helper) { return v * rate() + v; } // expect: implicit-double 'rate()'
STEP(table) { return v * kTable[0] + v; } // expect: implicit-double 'kTable[0]'
STEP(compound) { v *= 0.51; return v; } // expect: implicit-double '0.51'
STEP(deduced) { auto w = v * 0.51; return w + v; } // expect: implicit-double '0.51'
STEP(on_an_integer) { return v * v / sqrt(n); } // expect: implicit-double 'sqrt'

template <typename T> __global__ void never_instantiated(T *x)
{
    T v = x[blockIdx.x * blockDim.x + threadIdx.x];
    for (int k = 0; k < 64; k++)
        v = v * 0.51 + v; // expect: note implicit-double '0.51'
    x[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

typedef double wide;
#define WIDEN(v) static_cast<double>(v)
__device__ double precise(double v) { return v * 0.51 + 0.3; }

STEP(cast_by_typedef) { return (wide)v * 0.51 + 0.3; }
STEP(cast_by_macro) { return WIDEN(v) * 0.51 + 0.3; }
STEP(wide_parameter) { return precise(v); }
STEP(wide_variable) { wide w = v * 0.51; return w * 0.3 + v; }
STEP(beyond_a_float) { return v * 1e60 * v * 1e-60; }
STEP(narrowed_constant) { return v * (float)kRate + v; }
