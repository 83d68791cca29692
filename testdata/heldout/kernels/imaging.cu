// Image filters on bytes and floats.
#include "common.cuh"

__global__ void rgb_to_grey(const unsigned char* rgb, unsigned char* grey, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const unsigned char* pixel = rgb + 3 * (y * width + x);
    grey[y * width + x] = (unsigned char)(0.299f * pixel[0] + 0.587f * pixel[1] + 0.114f * pixel[2]);
}

__global__ void sobel_tiled(const float* image, float* edges, int width, int height) {
    __shared__ float tile[18][34];
    for (int k = threadIdx.y * 32 + threadIdx.x; k < 18 * 34; k += 512) {
        int x = min(max((int)blockIdx.x * 32 + k % 34 - 1, 0), width - 1);
        int y = min(max((int)blockIdx.y * 16 + k / 34 - 1, 0), height - 1);
        tile[k / 34][k % 34] = image[y * width + x];
    }
    __syncthreads();
    const int c = threadIdx.x + 1, r = threadIdx.y + 1;
    float gx = tile[r - 1][c + 1] + 2 * tile[r][c + 1] + tile[r + 1][c + 1] - tile[r - 1][c - 1] - 2 * tile[r][c - 1] -
               tile[r + 1][c - 1];
    float gy = tile[r + 1][c - 1] + 2 * tile[r + 1][c] + tile[r + 1][c + 1] - tile[r - 1][c - 1] - 2 * tile[r - 1][c] -
               tile[r - 1][c + 1];
    edges[(blockIdx.y * 16 + threadIdx.y) * width + blockIdx.x * 32 + threadIdx.x] = sqrtf(gx * gx + gy * gy);
}

__global__ void blur_columns(const float* image, float* out, int width, int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int d = -radius; d <= radius; ++d) sum += image[min(max(y + d, 0), height - 1) * width + x];
    out[y * width + x] = sum / (2 * radius + 1);
}

__global__ void upscale_bilinear(const float* small, float* large, int width, int height, int factor) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int x0 = x / factor, y0 = y / factor;
    int x1 = min(x0 + 1, width - 1), y1 = min(y0 + 1, height - 1);
    float fx = (float)(x - x0 * factor) / factor, fy = (float)(y - y0 * factor) / factor;
    float top = small[y0 * width + x0] * (1 - fx) + small[y0 * width + x1] * fx;
    float bottom = small[y1 * width + x0] * (1 - fx) + small[y1 * width + x1] * fx;
    large[y * width * factor + x] = top * (1 - fy) + bottom * fy;
}

__global__ void running_sum_rows(const float* image, float* out, int width) {
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int x = 0; x < width; ++x) out[y * width + x] = sum += image[y * width + x];
}

__global__ void max_pool_2x2(const float* in, float* out, int side, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int half = side / 2, x = i % half, y = i / half % half, plane = i / (half * half);
    const float* at = in + (plane * side + 2 * y) * side + 2 * x;
    out[i] = fmaxf(fmaxf(at[0], at[1]), fmaxf(at[side], at[side + 1]));
}

int main() {
    const int width = 7680, height = 4320;
    unsigned char* rgb = integers<unsigned char>(3 * width * height, 256);
    unsigned char* grey = integers<unsigned char>(width * height, 256);
    float* a = reals<float>(width * height);
    float* b = reals<float>(width * height);
    rgb_to_grey<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(rgb, grey, width, height);
    sobel_tiled<<<dim3(width / 32, height / 16), dim3(32, 16)>>>(a, b, width, height);
    blur_columns<<<dim3(3840 / 64, 2160 / 4), dim3(64, 4)>>>(a, b, 3840, 2160, 10);
    upscale_bilinear<<<dim3(width / 32, height / 8), dim3(32, 8)>>>(a, b, width / 4, height / 4, 4);
    running_sum_rows<<<8192 / 64, 64>>>(a, b, 1000);
    const int pooled = 2048 * 56 * 56;
    max_pool_2x2<<<(pooled + 511) / 512, 512>>>(a, b, 112, pooled);
    return finish();
}
