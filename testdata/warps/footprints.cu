// Footprints of arrays in which loaded data picks a place. Each loaded value is taken to pick another.
#include <cuda_runtime.h>

// 32 rows of a megabyte.
// footprint: run0.read=1056 launch.read=33554560
__global__ void picked_rows(const float* rows, const int* ids, float* out) {
    int column = blockIdx.x * 256 + threadIdx.x;
    out[blockIdx.y * 262144 + column] = rows[ids[blockIdx.y] * 262144 + column];
}

// Eight neighbouring blocks read the same kilobyte, so each of the 32 rows has 128 of them.
// footprint: run2.read=2080 launch.read=4194432
__global__ void shared_within_rows(const float* rows, const int* ids, float* out) {
    const float* row = rows + ids[blockIdx.y] * 32768L;
    out[(blockIdx.y * 1024 + blockIdx.x) * 256 + threadIdx.x] = row[blockIdx.x / 8 * 256 + threadIdx.x];
}

// Blocks come back to the same 5 kilobytes of each row.
// footprint: launch.read=163968
__global__ void wrapping_within_rows(const float* rows, const int* ids, float* out) {
    out[(blockIdx.y * 1024 + blockIdx.x) * 256 + threadIdx.x] =
        rows[blockIdx.x % 5 * 256 + ids[blockIdx.y] * 1280 + threadIdx.x];
}

// The division makes the blocks run one by one or as a sample, and each still has its own row.
// footprint: launch.written=4194304
__global__ void sampled_rows(const float* in, const int* ids, float* rows) {
    rows[ids[blockIdx.x] * 256 + threadIdx.x] = in[blockIdx.x / 3 * 256 + threadIdx.x];
}

// What is read and then written is touched once.
// footprint: launch.written=4194304 launch.touched=4210688
__global__ void updated_rows(const int* ids, float* rows) { rows[ids[blockIdx.x] * 256 + threadIdx.x] += 1; }

// Each of the 1,048,576 threads has an element of its own here too.
// footprint: launch.written=4194304
__global__ void sampled_scatter(const float* in, const int* ids, float* out) {
    out[ids[blockIdx.x * 256 + threadIdx.x]] = in[blockIdx.x / 3 * 256 + threadIdx.x];
}

void launch(float* a, float* b, int* ids) {
    picked_rows<<<dim3(1024, 32), 256>>>(a, ids, b);
    shared_within_rows<<<dim3(1024, 32), 256>>>(a, ids, b);
    wrapping_within_rows<<<dim3(1024, 32), 256>>>(a, ids, b);
    sampled_rows<<<4096, 256>>>(a, ids, b);
    sampled_scatter<<<4096, 256>>>(a, ids, b);
    updated_rows<<<4096, 256>>>(ids, b);
}
