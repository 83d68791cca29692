// Structures, narrow types and arithmetic whose loads or FLOPs depend on the compiler.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

// Every float in it is about 0.75, and every double is small and positive.
template <typename T>
static T* filled(size_t count) {
    T* device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemset(device, 0x3f, count * sizeof(T));
    return device;
}

struct alignas(16) Body {
    float x, y, z, mass;
};
struct Pixel {
    unsigned char r, g, b;
};
struct alignas(16) Record {
    float position[3], charge, velocity[3], age;
};
__constant__ float table[64];

__global__ void three_of_four(const float4* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = in[i];
    out[i] = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
}

__global__ void two_members(const Body* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i].x * in[i].mass;
}

__global__ void three_members(Body* bodies, float step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bodies[i].x += step;
    bodies[i].y += step;
    bodies[i].z += step;
}

__global__ void copy_records(const Record* in, Record* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Record r = in[i];
    r.age += 1;
    out[i] = r;
}

__global__ void normalise3(const float3* in, float3* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 v = in[i];
    float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    out[i] = make_float3(v.x / length, v.y / length, v.z / length);
}

__global__ void grey(const Pixel* in, unsigned char* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0.299f * in[i].r + 0.587f * in[i].g + 0.114f * in[i].b;
}

__global__ void invert_rgba(uchar4* image) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uchar4 p = image[i];
    image[i] = make_uchar4(255 - p.x, 255 - p.y, 255 - p.z, p.w);
}

__global__ void complex_product(const double2* a, const double2* b, double2* c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i].x = a[i].x * b[i].x - a[i].y * b[i].y;
    c[i].y = a[i].x * b[i].y + a[i].y * b[i].x;
}

__global__ void four_scalars(const float* __restrict__ in, float* __restrict__ out) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int k = 0; k < 4; ++k) out[i + k] = in[i + k] + 1;
}

__global__ void gelu_tanh(const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    out[i] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

__global__ void silu_half(const __half* in, __half* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = __half2float(in[i]);
    out[i] = __float2half(x / (1 + expf(-x)));
}

__global__ void option_price(const float* spot, const float* years, float* call, float strike, float rate, float sigma) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float root = sigma * sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike) + (rate + 0.5f * sigma * sigma) * years[i]) / root;
    call[i] = spot[i] * 0.5f * (1 + erff(d1 * 0.7071f)) -
              strike * expf(-rate * years[i]) * 0.5f * (1 + erff((d1 - root) * 0.7071f));
}

__global__ void adam_step(float* w, float* m, float* v, const float* g, float b1, float b2, float rate, int step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    m[i] = b1 * m[i] + (1 - b1) * g[i];
    v[i] = b2 * v[i] + (1 - b2) * g[i] * g[i];
    w[i] -= rate * (m[i] / (1 - powf(b1, step))) / (sqrtf(v[i] / (1 - powf(b2, step))) + 1e-8f);
}

__global__ void rotate_pairs(float2* x, float base) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s, c;
    sincosf(blockIdx.x * base, &s, &c);
    float2 v = x[i];
    x[i] = make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
}

__global__ void damped_wave(const double* t, double* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = exp(-t[i]) * sin(3 * t[i]) / sqrt(1 + t[i]) + log(t[i]);
}

__global__ void thirds(const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (in[i] + in[i + 1] + in[i + 2]) / 3.0f + table[threadIdx.x % 4] * 0.1;
}

__global__ void accumulate_in_place(const float* a, const float* x, float* y, int n) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    y[r] = 0;
    for (int c = 0; c < n; ++c) y[r] += a[c * n + r] * x[c];
}

int main() {
    const int n = 1 << 21, blocks = n / 256;
    float *a = filled<float>(8 * n), *b = filled<float>(8 * n), *c = filled<float>(8 * n), *d = filled<float>(8 * n);
    three_of_four<<<blocks, 256>>>((const float4*)a, c);
    two_members<<<blocks, 256>>>((const Body*)a, c);
    three_members<<<blocks, 256>>>((Body*)c, 0.5f);
    copy_records<<<blocks, 256>>>((const Record*)a, (Record*)c);
    normalise3<<<blocks, 256>>>((const float3*)a, (float3*)c);
    grey<<<blocks, 256>>>((const Pixel*)a, (unsigned char*)c, n - 77);
    invert_rgba<<<blocks, 256>>>((uchar4*)c);
    complex_product<<<blocks, 256>>>((const double2*)a, (const double2*)b, (double2*)c);
    four_scalars<<<blocks, 256>>>(a, c);
    gelu_tanh<<<blocks, 256>>>(a, c);
    silu_half<<<blocks, 256>>>((const __half*)a, (__half*)c);
    option_price<<<blocks, 256>>>(a, b, c, 0.8f, 0.02f, 0.3f);
    adam_step<<<blocks, 256>>>(c, d, b, a, 0.9f, 0.99f, 0.01f, 7);
    rotate_pairs<<<blocks, 256>>>((float2*)c, 0.001f);
    damped_wave<<<blocks, 256>>>((const double*)a, (double*)c);
    thirds<<<blocks, 256>>>(a, c);
    accumulate_in_place<<<16, 128>>>(a, b, c, 2048);
    return cudaDeviceSynchronize();
}
