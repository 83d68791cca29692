// warplint: ignore-file[partial-warp]

__global__ void on_the_line(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * 32]; // warplint: ignore[uncoalesced-access]
}

__global__ void above_the_statement(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    /* The input is interleaved. warplint: ignore[uncoalesced-access] */
    out[i] =
        in[i * 32];
}

// warplint: ignore[uncoalesced-access]
template <int Stride>
__global__ void whole_kernel(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * Stride];
}

__global__ void from_within(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x; // warplint: ignore-kernel
    out[i] = in[i * 32];
}

__global__ void not_silenced(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x; /* warplint: ignore[uncoalesced-access] */ // expect: unused-suppression no uncoalesced-access finding
    const char *text = "// warplint: ignore-file"; /* warplint: ignore[bank-conflit] */ // expect: unused-suppression did you mean 'bank-conflict'
    out[i] = in[i * 32] + text[0]; // expect: uncoalesced-access
    /* warplint: ignore(uncoalesced-access) */ // expect: unused-suppression expected ignore[rule, ...]
}

void launch(const float *in, float *out)
{
    on_the_line<<<65536, 100>>>(in, out);
    above_the_statement<<<65536, 256>>>(in, out);
    whole_kernel<32><<<65536, 256>>>(in, out);
    from_within<<<65536, 256>>>(in, out);
    not_silenced<<<65536, 256>>>(in, out);
}
