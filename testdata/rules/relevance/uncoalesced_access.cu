// The same fault is a warning or a note, by what is known of how its kernel is used.
#define COLUMN_SUM(name) \
    __global__ void name(const float *in, float *out, int n) \
    { \
        float sum = 0; \
        for (int row = threadIdx.x; row < n; row += 256) \
            sum += in[row * n + blockIdx.x]; \
        out[blockIdx.x * 256 + threadIdx.x] = sum; \
    }

COLUMN_SUM(of_any_size) // expect: note uncoalesced-access
COLUMN_SUM(of_another_size) // expect: note uncoalesced-access
COLUMN_SUM(of_a_third_size) // expect: note uncoalesced-access
COLUMN_SUM(of_a_fourth_size) // expect: note uncoalesced-access
COLUMN_SUM(of_a_fifth_size) // expect: note uncoalesced-access
COLUMN_SUM(of_a_known_size) // expect: warning uncoalesced-access
COLUMN_SUM(of_a_size_in_the_config) // expect: warning uncoalesced-access
COLUMN_SUM(forgotten) // expect: note uncoalesced-access no launch was found

void sum(const float *in, float *out, int n)
{
    of_any_size<<<n, 256>>>(in, out, n);
    of_another_size<<<n, 256>>>(in, out, n);
    of_a_third_size<<<n, 256>>>(in, out, n);
    of_a_fourth_size<<<n, 256>>>(in, out, n);
    of_a_fifth_size<<<n, 256>>>(in, out, n);
    of_a_known_size<<<4096, 256>>>(in, out, 4096);
    of_a_size_in_the_config<<<n, 256>>>(in, out, n);
}

// The grid is fixed, but the sizes are still the caller's.
__global__ void scale_diagonal(float *matrix, int width)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < width; i += gridDim.x * blockDim.x)
        matrix[(size_t)i * 64] *= 2; // expect: note uncoalesced-access
}

void scale(float *matrix, int width) { scale_diagonal<<<4096, 512>>>(matrix, width); }

// Only a binding knows of this launcher.
COLUMN_SUM(of_a_bound_size) // expect: note uncoalesced-access

static void bound(const float *in, float *out, int n) { of_a_bound_size<<<n, 256>>>(in, out, n); }
void (*binding)(const float *, float *, int) = bound;
