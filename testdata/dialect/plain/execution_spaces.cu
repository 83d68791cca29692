// To nvcc, a function has the execution spaces of all its declarations together.
#include "execution_spaces.cuh"

int plain_then_device(int x);
int plain_then_both(int x);
__host__ __device__ int both_then_device(int x);

struct Counter {
    __host__ __device__ int both_then_plain();
    int plain_then_device();
};

__global__ void prototypes(int *p)
{
    *p = plain_then_device(1) + plain_then_both(2) + both_then_device(3) + declared_in_a_header(4);
}

__device__ int plain_then_device(int x) { return x; }
__host__ __device__ int plain_then_both(int x) { return x; }
__device__ int both_then_device(int x) { return x; }
__device__ int declared_in_a_header(int x) { return x; }

int Counter::both_then_plain() { return 1; }
__device__ int Counter::plain_then_device() { return 2; }
template <class T> T Box<T>::get() const { return value; }

__global__ void members(int *p, Box<int> box)
{
    *p = Counter().both_then_plain() + Counter().plain_then_device() + box.get();
}
