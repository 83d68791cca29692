// Three loops that only data ends, one within another, over a table of unknown size.
template <int STEPS> __global__ void search(const int *table, int *out)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, at = out[thread];
    for (int step = 0; step < STEPS; step++) {
        do {
            do {
                do
                    at = table[at];
                while (at & 1);
                at = table[at + 1];
            } while (at & 2);
            at = table[at + 2];
        } while (at & 4);
    }
    out[thread] = at;
}

void run(const int *table, int *out)
{
    search<1><<<128, 256>>>(table, out);
    search<65536><<<128, 256>>>(table, out);
}
