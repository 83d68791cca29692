// Declarations of shared memory that only nvcc accepts.
struct Particle {
    float mass = 1;
    int cell = -1;
};

__shared__ Particle heaviest[4];

#define CUDA_SHARED __shared__

struct MadeOnHost {
    float mass;
    MadeOnHost() {}
};

template <class T> __device__ T twice(T x) { return x + x; }
template float twice<float>(float);

__global__ void constructor_is_skipped(float *p)
{
    __shared__ Particle particles[32], spare[2];
    particles[threadIdx.x].mass = spare[threadIdx.x % 2].mass = heaviest[threadIdx.x % 4].mass = p[threadIdx.x];
    CUDA_SHARED Particle behind_macro[2];
    __shared__ MadeOnHost made[4];
    behind_macro[threadIdx.x % 2].mass = made[threadIdx.x % 4].mass = twice(p[threadIdx.x]);
    __syncthreads();
    *p = particles[1].mass + spare[1].mass + heaviest[1].mass + behind_macro[1].mass + made[1].mass;
}

__global__ void extern_array_with_length(float *p)
{
    extern __shared__ float staged[32];
    staged[threadIdx.x] = p[threadIdx.x];
    __syncthreads();
    *p = staged[1];
}
