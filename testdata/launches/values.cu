// Values that follow from the source.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include "kernel.cuh"

#define DIV_UP(a, b) (((a) + (b) - 1) / (b))
#define CHECK(call) do { if ((call) != cudaSuccess) { puts("failed"); exit(1); } } while (0)

int global_threads = 192;
constexpr int TILE = 8;
enum { WARPS = 3 };

struct Shape {
    int width, height = 5;
    dim3 block{4, 2};
    explicit Shape(int w) : width(w) {}
    int area() const { return width * height; }
};

struct Wide : Shape {
    int pad;
    Wide() : Shape(100), pad(28) {}
};

struct Image {
    float *pixels;
    int size[2];
    float gain;
};

__global__ void brighten(Image image)
{
    image.pixels[threadIdx.x * image.size[0] + image.size[1]] *= image.gain;
}

template <class Body> __global__ void each(Body body) { body(threadIdx.x); }

template <class T> static T ceil_div(T a, T b) { return (a + b - 1) / b; }

static unsigned next_power_of_two(unsigned x)
{
    unsigned power = 1;
    while (power < x)
        power <<= 1;
    return power;
}

static void choose(int n, int &blocks, int *threads)
{
    if (n < 512) {
        *threads = 64;
        blocks = 1;
        return;
    }
    *threads = 128;
    blocks = n / 128;
}

template <int Threads> static void wrapper(float *data, int n, dim3 grid = dim3(7))
{
    K<<<grid, Threads>>>(data, n); // launch: grid=7 block=96 n=11
}

template <class... Arguments> static void forward(void (*kernel)(float *, int), Arguments... arguments)
{
    kernel<<<2, 32>>>(arguments...); // launch: grid=2 block=32 n=64
}

void assignments_in_heads()
{
    int threads = 2048;
    for (threads = 32;;) {
        K<<<1, threads>>>(nullptr, 1); // launch: block=32
        break;
    }
    for (;; threads = 2 * threads)
        if (threads > 32)
            break;
    K<<<1, threads>>>(nullptr, 1); // launch: block=64

    bool more;
    for (threads = 32; more = threads < 128;)
        threads *= 2;
    K<<<1, threads>>>(nullptr, 1); // launch: block=128

    if (threads = 96; threads > 64)
        threads *= 2;
    K<<<1, threads>>>(nullptr, 1); // launch: block=192

    float *data = new float[++threads];
    K<<<1, threads>>>(data, round(-2.5)); // launch: block=193 n=-3
}

int main()
{
    int n = 1000;
    float *data;
    CHECK(cudaMalloc(&data, n * sizeof(float)));
    K<<<DIV_UP(n, 256), 256>>>(data, n); // launch: grid=4 block=256 n=1000 data=+0/4000 !conditional
    K<<<1, 32, 64 * sizeof(double)>>>(data + 10, n - 10); // launch: shared=512 n=990 data=+40/4000
    K<<<1, 32>>>(nullptr, 0); // launch: data=null
    K<<<ceil_div(n, global_threads), global_threads>>>(data, n); // launch: grid=6 block=192
    K<<<(int)std::ceil(n / 300.0f), std::min(n, WARPS * 32)>>>(data, n); // launch: grid=4 block=96
    K<<<1, next_power_of_two(n / 3)>>>(data, n); // launch: block=512

    dim3 block(TILE, TILE), grid;
    block.y *= 2;
    grid.x = n / block.x;
    grid = dim3(grid.x, 3);
    K<<<grid, block>>>(data, n); // launch: grid=125x3 block=8x16

    int blocks, threads;
    choose(n, blocks, &threads);
    K<<<blocks, threads>>>(data, n); // launch: grid=7 block=128
    wrapper<96>(data, 11);
    forward(K, data, 64);

    Wide wide;
    K<<<wide.area() + wide.pad, wide.block>>>(data, n); // launch: grid=528 block=4x2
    Image image = {data, {640, 480}, 0.5f};
    brighten<<<1, 32>>>(image); // launch: image.size[0]=640 image.size[1]=480 image.gain=0.5 image.pixels=+0/4000
    each<<<1, 32>>>([=] __device__(int i) { data[i] = n; }); // launch: body.1=1000

    int captured = 64;
    auto by_copy = [=] { K<<<1, captured>>>(data, n); }; // launch: block=64
    auto by_reference = [&](auto blocks) { K<<<blocks, captured>>>(data, n); }; // launch: grid=3 block=160
    captured = 160;
    by_copy();
    by_reference(3);

    for (int size : {32, 64, 128, 256, 512, 1024, 2048, 4096})
        K<<<1, size>>>(data, n); // launch: block=256 | block=32 | block=4096 | block=2048
    const std::array<int, 2> sizes = {96, 224};
    K<<<sizes.size(), sizes[1]>>>(data, n); // launch: grid=2 block=224
    for (int step = 0; step < 100000; step++)
        K<<<9, 32>>>(data, n); // launch: grid=9 block=32 n=1000

    switch (n % 3) {
    case 0: threads = 32; break;
    case 1: threads = 64;
    default: threads += 32;
    }
    K<<<1, threads>>>(data, n); // launch: block=96

    std::vector<float> host(n / 2);
    host.push_back(1);
    for (size_t i = 0; i < host.size(); i++)
        host[i] = rand();
    cudaMemcpy(data, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
    K<<<1, 32>>>(data, host.size()); // launch: n=501 copied_in=2004 copied_out=8
    cudaMemcpy(host.data(), data, 8, cudaMemcpyDeviceToHost);
    K<<<(unsigned char)(n + 30), ~-33>>>(data, -7 / 2); // launch: grid=6 block=32 n=-3
}
