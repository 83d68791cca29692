// Declarations of shared memory that only nvcc accepts.
struct Particle {
    float mass = 1;
    int cell = -1;
};

__shared__ Particle heaviest[4];

__global__ void constructor_is_skipped(float *p)
{
    __shared__ Particle particles[32], spare[2];
    particles[threadIdx.x].mass = spare[threadIdx.x % 2].mass = heaviest[threadIdx.x % 4].mass = p[threadIdx.x];
    __syncthreads();
    *p = particles[1].mass + spare[1].mass + heaviest[1].mass;
}

__global__ void extern_array_with_length(float *p)
{
    extern __shared__ float staged[32];
    staged[threadIdx.x] = p[threadIdx.x];
    __syncthreads();
    *p = staged[1];
}
