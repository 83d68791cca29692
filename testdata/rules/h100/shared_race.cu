__global__ void no_barrier(float *x)
{
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = s[255 - threadIdx.x]; // expect: shared-race thread 0 reads s[255], and nothing orders that with thread 255, which writes it on line 4
}

template <bool SECOND> __device__ void tiles(const float *in, float *out, int n)
{
    __shared__ float tile[128];
    float sum = 0;
    for (int base = 0; base < n; base += 128) {
        tile[threadIdx.x] = in[base + threadIdx.x]; // expect: shared-race writes tile[0] in iteration 2
        __syncthreads();
        for (int k = 0; k < 128; k++)
            sum += tile[k];
        if (SECOND)
            __syncthreads();
    }
    out[threadIdx.x] = sum;
}

__global__ void one_barrier(const float *in, float *out, int n) { tiles<false>(in, out, n); }

__global__ void double_buffered(const float *in, float *out, int n)
{
    __shared__ float tile[2][128];
    float sum = 0;
    for (int base = 0, side = 0; base < n; base += 128, side ^= 1) {
        tile[side][threadIdx.x] = in[base + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 128; k++)
            sum += tile[side][k];
    }
    out[threadIdx.x] = sum;
}

__global__ void reused_after_a_long_loop(const float *in, float *out, int n)
{
    __shared__ float tile[128];
    float sum = 0;
    for (int base = 0; base < n; base += 128) {
        __syncthreads();
        tile[threadIdx.x] = in[base + threadIdx.x];
        __syncthreads();
        sum += tile[127 - threadIdx.x];
    }
    tile[threadIdx.x] = sum; // expect: shared-race writes tile[
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x ^ 64];
}

__device__ float block_sum(float v)
{
    __shared__ float partial[32];
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = v; // expect: shared-race writes partial[0]
    __syncthreads();
    v = threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0;
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void one_reduction(float *x) { x[threadIdx.x] = block_sum(x[threadIdx.x]); }

__global__ void two_reductions(float *x)
{
    float v = x[threadIdx.x];
    x[threadIdx.x] = block_sum(v) / block_sum(v * v);
}

__global__ void in_lockstep(float *x)
{
    __shared__ volatile float s[64];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    for (int d = 32; d > 0 && threadIdx.x < 32; d /= 2)
        s[threadIdx.x] = s[threadIdx.x] + s[threadIdx.x + d]; // expect: shared-race of its warp
    if (threadIdx.x == 0)
        *x = s[0];
}

__global__ void with_syncwarp(float *x)
{
    __shared__ float s[64];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    for (int d = 32; d > 0 && threadIdx.x < 32; d /= 2) {
        float sum = s[threadIdx.x] + s[threadIdx.x + d];
        __syncwarp();
        s[threadIdx.x] = sum;
        __syncwarp();
    }
    if (threadIdx.x == 0)
        *x = s[0];
}

template <bool WAITS> __device__ void count(const unsigned *in, unsigned *out)
{
    __shared__ unsigned bins[64];
    if (threadIdx.x < 64)
        bins[threadIdx.x] = 0;
    if (WAITS)
        __syncthreads();
    atomicAdd(&bins[in[threadIdx.x] % 64], 1); // expect: shared-race updates bins[
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 64];
}

__global__ void counts_too_early(const unsigned *in, unsigned *out) { count<false>(in, out); }

__global__ void same_value(const float *scale, float *x)
{
    __shared__ float factor;
    __shared__ int any;
    factor = scale[blockIdx.x];
    any = 0;
    __syncthreads();
    if (x[threadIdx.x] < 0)
        any = 1;
    __syncthreads();
    x[threadIdx.x] = factor * any;
}

__global__ void scatters_by_data(const unsigned *to, float *x)
{
    __shared__ float s[256];
    s[to[threadIdx.x]] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = s[threadIdx.x];
}

__global__ void scatters_beside_a_counter(const unsigned *to, unsigned *x)
{
    __shared__ unsigned workspace[257];
    if (threadIdx.x == 0)
        workspace[256] = *x;
    workspace[to[threadIdx.x]] = 1;
    __syncthreads();
    x[threadIdx.x] = workspace[threadIdx.x] + workspace[256];
}

__global__ void __cluster_dims__(2, 1, 1) leaves_early(float *x)
{
    __shared__ float mine[256];
    mine[threadIdx.x] = x[threadIdx.x];
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    float *theirs;
    asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(mine), "r"(~blockIdx.x & 1));
    x[threadIdx.x] = theirs[threadIdx.x]; // expect: shared-race may have exited
}

__device__ void cluster_sync()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ float *in_block(float *mine, unsigned rank)
{
    float *theirs;
    asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(mine), "r"(rank));
    return theirs;
}

__global__ void __cluster_dims__(2, 1, 1) pushes_to_the_first(float *x)
{
    __shared__ float slots[2];
    cluster_sync();
    if (threadIdx.x == 0)
        in_block(slots, 0)[blockIdx.x % 2] = x[blockIdx.x]; // expect: shared-race in block 1
    __syncthreads();
    if (blockIdx.x % 2 == 0 && threadIdx.x == 0)
        x[blockIdx.x] = slots[0] + slots[1];
    cluster_sync();
}

__global__ void __cluster_dims__(2, 1, 1) pushes_and_waits(float *x)
{
    __shared__ float slots[2];
    cluster_sync();
    if (threadIdx.x == 0) {
        slots[0] = x[blockIdx.x];
        if (blockIdx.x % 2)
            in_block(slots, 0)[1] = slots[0];
    }
    cluster_sync();
    if (blockIdx.x % 2 == 0 && threadIdx.x == 0)
        x[blockIdx.x] = slots[0] + slots[1];
}

__global__ void __cluster_dims__(2, 1, 1) first_pulls(float *x)
{
    __shared__ float part;
    cluster_sync();
    if (threadIdx.x == 0)
        part = x[blockIdx.x];
    __syncthreads();
    if (blockIdx.x % 2 == 0 && threadIdx.x == 0)
        x[blockIdx.x] = part + *in_block(&part, 1); // expect: shared-race no cluster barrier
    cluster_sync();
}

__global__ void reuses_a_slot_after_a_shuffle(float *x)
{
    __shared__ float parts[32];
    if (threadIdx.x < 32)
        parts[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 32) {
        float v = parts[threadIdx.x];
        v += __shfl_xor_sync(~0u, v, 1);
        if (threadIdx.x == 1)
            parts[0] = v;
    }
    __syncthreads();
    x[threadIdx.x] = parts[0];
}

__global__ void some_lanes_shuffle_between_read_and_write(int *x)
{
    __shared__ int sums[256];
    sums[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x % 32)
        sums[threadIdx.x] += __shfl_sync(~1u, sums[threadIdx.x - 1], 1);
    __syncthreads();
    x[threadIdx.x] = sums[threadIdx.x ^ 32];
}

__global__ void reads_after_a_shuffle(float *x)
{
    __shared__ float parts[256];
    parts[threadIdx.x] = x[threadIdx.x];
    float v = __shfl_xor_sync(~0u, x[256 + threadIdx.x], 1);
    x[threadIdx.x] = v + parts[threadIdx.x ^ 1]; // expect: shared-race of its warp
}

__global__ void warps_share_a_slot(float *x)
{
    __shared__ float total;
    float v = x[threadIdx.x];
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    total = v; // expect: shared-race writes 'total'
    __syncthreads();
    x[threadIdx.x] = total;
}

__global__ void lanes_share_a_slot(float *x)
{
    __shared__ float totals[8];
    float v = x[threadIdx.x];
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    totals[threadIdx.x / 32] = v;
    __syncthreads();
    x[threadIdx.x] = totals[threadIdx.x % 8];
}

__global__ void counts_without_an_atomic(unsigned *x)
{
    __shared__ unsigned kept;
    kept = 0;
    __syncthreads();
    if (x[threadIdx.x] > 9)
        kept++; // expect: shared-race writes 'kept'
    __syncthreads();
    *x = kept;
}

// Nothing launches these two. The first is sound only at the block that its tile implies.
__global__ void meant_for_a_tile(float *x)
{
    __shared__ float tile[8][8];
    tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 8 + threadIdx.x];
    __syncthreads();
    x[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

// The last load ahead races with the reuse of the tile, which matters only if its value is used.
template <bool USES_LAST> __device__ void loads_ahead(const float *in, float *out, int n)
{
    __shared__ float tile[2][128];
    float sum = 0, next = 0;
#pragma unroll 1
    for (int step = 0; step < n; step++) {
        tile[step & 1][threadIdx.x] = in[step * 128 + threadIdx.x];
        sum += next;
        __syncthreads();
        next = tile[step & 1][127 - threadIdx.x];
    }
    if (USES_LAST)
        tile[1][threadIdx.x] = sum + next; // expect: warning shared-race
    else
        tile[1][threadIdx.x] = sum; // expect: note shared-race
    __syncthreads();
    out[threadIdx.x] = tile[1][threadIdx.x ^ 64];
}

__global__ void drops_the_last(float *x) { loads_ahead<false>(x, x, 4096); }
__global__ void uses_the_last(float *x) { loads_ahead<true>(x, x, 4096); }

// LLVM loads the count in every thread, where the source does so only in the first.
__global__ void first_thread_counts(const int *graph, bool *seen, int *list, int most, int n)
{
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    for (int j = 0; j < n; j++) {
        int next = graph[j];
        if (seen[next])
            continue;
        __syncthreads();
        if (threadIdx.x == 0 && count < most) {
            seen[next] = true;
            list[count++] = next;
        }
        __syncthreads();
    }
    __syncthreads();
    list[most + threadIdx.x] = count;
}

// A value that some thread, block or size uses is not thrown away.
__global__ void used_by_other_lanes(int *out, int n)
{
    __shared__ int tile[256];
    tile[threadIdx.x] = out[threadIdx.x];
    int v = tile[(threadIdx.x + 32) & 255]; // expect: warning shared-race
    __syncthreads();
    if (threadIdx.x % 32 == 5 && blockIdx.x == 5)
        out[threadIdx.x] = n == 3 ? v : 0;
}

__global__ void another_thread_tests(int *out, int most)
{
    __shared__ int count;
    if (threadIdx.x == 0)
        count = out[0];
    __syncthreads();
    if (threadIdx.x == 40 && count < most)
        out[1] = 1;
    if (threadIdx.x == 0)
        count = out[2]; // expect: warning shared-race
    __syncthreads();
    out[threadIdx.x] = count;
}

// The guess at x is too large and is mended, but y is still the source's 1.
__global__ void one_row_of_threads(float *x)
{
    __shared__ float row[1024];
    row[threadIdx.x] = x[threadIdx.y * 1024 + threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = row[0];
}

void launch_one_row(float *x, int n) { one_row_of_threads<<<1, dim3(n * 2048, 1)>>>(x); } // expect: note invalid-launch

// Blocks of 8 x 8 and 16 x 8 would write some elements twice.
__global__ void meant_for_16_by_4(float *x)
{
    __shared__ float tile[16][17];
    for (int i = 0; i < 16; i += 4)
        tile[threadIdx.x][threadIdx.y + i] = x[(threadIdx.y + i) * 16 + threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 256; i++)
        sum += tile[i / 16][i % 16];
    x[threadIdx.y * 16 + threadIdx.x] = sum;
}

__global__ void racy_at_any_block(float *x)
{
    extern __shared__ float dynamic[];
    dynamic[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = dynamic[blockDim.x - 1 - threadIdx.x]; // expect: shared-race at an assumed block
}

// No length takes a warp beyond its own row.
template <int ROW> __global__ void rows_of_any_length(const unsigned *lengths, float *x)
{
    __shared__ float rows[8][ROW];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, length = lengths[warp];
    float sum = 0;
    for (int first = 0; first < length; first += ROW) {
        if (lane < ROW)
            rows[warp][lane] = x[first + lane];
        __syncwarp();
        for (int i = 0; i < min(length - first, ROW); i++)
            sum += rows[warp][i];
        __syncwarp();
    }
    x[threadIdx.x] = sum;
}

// The lengths may never exceed a warp's slice, but the first element is read at any length.
template <int SHIFT> __global__ void slices(const unsigned *lengths, float *x)
{
    __shared__ float slice[128];
    int warp = threadIdx.x / 32;
    if (threadIdx.x % 32 < 2)
        slice[2 * warp + threadIdx.x % 32] = x[threadIdx.x];
    __syncwarp();
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < lengths[warp]; i++)
        if (SHIFT == 0)
            sum += slice[2 * warp + i]; // expect: note shared-race
        else
            sum += slice[(2 * warp + SHIFT) % 16 + i]; // expect: shared-race
    x[threadIdx.x] = sum;
}

// An element of a null pointer is no shared address.
__global__ void optional_table(const int *table, int uses_table, float *x)
{
    __shared__ float values[256];
    values[threadIdx.x] = x[uses_table ? table[511 - threadIdx.x] : 0];
    __syncthreads();
    x[threadIdx.x] = values[255 - threadIdx.x];
}

__global__ void up_to_the_bound(const unsigned *lengths, float *x)
{
    __shared__ float values[128];
    int last = min((int)lengths[0], 32);
#pragma unroll 1
    for (int i = 0; i <= last; i += 32) {
        values[threadIdx.x] = x[i + threadIdx.x]; // expect: shared-race iteration 2
        __syncthreads();
        x[i + threadIdx.x] = values[127 - threadIdx.x];
    }
}

__global__ void stops_at_overflow(float *x)
{
    __shared__ float values[264];
    values[threadIdx.x] = x[threadIdx.x];
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < 8 && sum < 1e30f; i++)
        sum += values[threadIdx.x + i]; // expect: shared-race
    x[threadIdx.x] = sum;
}

__global__ void told_its_block(float *x, int n)
{
    extern __shared__ float dynamic[];
    dynamic[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = dynamic[n - 1 - threadIdx.x]; // expect: shared-race at assumed sizes
}

__global__ void swaps_halves(float *x, int n, int rows)
{
    extern __shared__ float dynamic[];
    for (int row = 0; row < rows; row++) {
        dynamic[threadIdx.x] = x[row * n + threadIdx.x]; // expect: shared-race
        __syncthreads();
        x[row * n + threadIdx.x] = dynamic[n - 1 - threadIdx.x];
    }
}

// The caller makes `pitch` larger than `levels`, as two guesses do not.
__global__ void own_columns(float *x, int levels, int pitch)
{
    extern __shared__ float dynamic[];
#pragma unroll 1
    for (int level = 0; level <= levels; level++)
        dynamic[threadIdx.x * pitch + level] = x[level * 64 + threadIdx.x]; // expect: note shared-race
    x[threadIdx.x] = dynamic[threadIdx.x * pitch];
}

void at_two_guesses(float *x, int n, int rows, int levels, int pitch)
{
    if (n <= 1024)
        swaps_halves<<<1, n, n * 4>>>(x, n, rows);
    if (pitch <= 4096)
        own_columns<<<1, 2, 2 * pitch * 4>>>(x, levels, pitch);
}

__global__ void waits_for_its_parent(const int *parent, float *x, int n)
{
    __shared__ int done[64];
    done[threadIdx.x] = -1;
    __syncthreads();
    for (int round = 0, i = threadIdx.x; round < n; round++) {
        if (i == 0 || done[(i - 1) % 64] >= i - 1) {
            x[i] += x[parent[i]];
            __threadfence_block();
            done[threadIdx.x] = i;
            i += 64;
        }
        __syncthreads();
    }
}

__global__ void takes_a_fence_for_a_barrier(int *x, int n)
{
    __shared__ int s[64];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    for (int round = 0; round < n; round++) {
        int next = s[(threadIdx.x + 1) % 64];
        if (next < 0)
            x[threadIdx.x] = 0;
        __threadfence_block();
        s[threadIdx.x] = next / 2; // expect: shared-race
        __syncthreads();
    }
}

void sweep(int *parent, float *x)
{
    waits_for_its_parent<<<1, 64>>>(parent, x, 4096);
    takes_a_fence_for_a_barrier<<<1, 64>>>(parent, 4096);
}

void reverse_all(float *x, int n)
{
    if (n <= 1024)
        told_its_block<<<1, n, n * 4>>>(x, n);
}

// Its callers may well choose the stage and the block together.
__global__ void stage_and_block_unknown(float *x, int stage)
{
    __shared__ float row[1024];
    row[threadIdx.x] = x[threadIdx.x];
    __syncwarp();
    x[threadIdx.x] = row[threadIdx.x ^ (32 << (stage & 3))]; // expect: note shared-race at assumed sizes
}

__global__ void takes_turns_until_nan(float *x)
{
    __shared__ volatile float largest;
    float own = x[threadIdx.x];
    if (threadIdx.x == 0)
        largest = 0;
    __syncthreads();
    for (int turn = 0; turn < 128; turn++) {
        if (turn == threadIdx.x) {
            if (isnan(own)) {
                largest = own;
                break;
            }
            largest = max(largest, own);
        }
        __syncthreads(); // expect: warning divergent-barrier
    }
    x[threadIdx.x] = largest; // expect: note shared-race
}

void launch(float *x, unsigned *u)
{
    takes_turns_until_nan<<<1024, 128>>>(x);
    optional_table<<<1024, 256>>>(nullptr, 1, x);
    up_to_the_bound<<<1024, 128>>>(u, x);
    stops_at_overflow<<<1024, 256>>>(x);
    slices<0><<<1024, 256>>>(u, x);
    slices<2><<<1024, 256>>>(u, x);
    rows_of_any_length<24><<<1024, 256>>>(u, x);
    rows_of_any_length<32><<<1024, 256>>>(u, x);
    no_barrier<<<1024, 256>>>(x);
    drops_the_last<<<1024, 128>>>(x);
    uses_the_last<<<1024, 128>>>(x);
    one_barrier<<<1024, 128>>>(x, x, 1 << 20);
    double_buffered<<<1024, 128>>>(x, x, 1 << 20);
    reused_after_a_long_loop<<<1024, 128>>>(x, x, 1 << 20);
    one_reduction<<<1024, 256>>>(x);
    two_reductions<<<1024, 256>>>(x);
    in_lockstep<<<1024, 64>>>(x);
    with_syncwarp<<<1024, 64>>>(x);
    counts_too_early<<<1024, 256>>>(u, u);
    same_value<<<1024, 256>>>(x, x);
    scatters_by_data<<<1024, 256>>>(u, x);
    scatters_beside_a_counter<<<1024, 256>>>(u, u);
    leaves_early<<<1024, 256>>>(x);
    pushes_to_the_first<<<1024, 256>>>(x);
    pushes_and_waits<<<1024, 256>>>(x);
    first_pulls<<<1024, 256>>>(x);
    warps_share_a_slot<<<1024, 256>>>(x);
    reuses_a_slot_after_a_shuffle<<<1024, 256>>>(x);
    some_lanes_shuffle_between_read_and_write<<<1024, 256>>>((int *)x);
    reads_after_a_shuffle<<<1024, 256>>>(x);
    lanes_share_a_slot<<<1024, 256>>>(x);
    counts_without_an_atomic<<<1024, 256>>>(u);
}
