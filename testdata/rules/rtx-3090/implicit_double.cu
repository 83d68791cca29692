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
