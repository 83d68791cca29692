// Long straight-line code: reaction rates, small dense solves and pair forces.

// The source terms of a made-up mechanism, in which reaction r turns two species into two others.
template <class T, int SPECIES, int REACTIONS>
__global__ void reaction_rates(const T *__restrict__ temperature, const T *__restrict__ amounts,
                               T *__restrict__ rates, int cells)
{
    const int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells)
        return;
    const T inverse = 1 / temperature[cell], logarithm = log(temperature[cell]);
    T amount[SPECIES], rate[SPECIES] = {};
#pragma unroll
    for (int s = 0; s < SPECIES; s++)
        amount[s] = amounts[s * cells + cell];
#pragma unroll
    for (int r = 0; r < REACTIONS; r++) {
        const int a = r % SPECIES, b = (r * 7 + 3) % SPECIES;
        const int c = (r * 5 + 1) % SPECIES, d = (r * 11 + 2) % SPECIES;
        const T forward = exp(T(20 + r) + T(0.1) * r * logarithm - T(900) * (r + 1) * inverse);
        const T net = forward * (amount[a] * amount[b] - T(0.01) * (r + 1) * amount[c] * amount[d]);
        rate[a] -= net;
        rate[b] -= net;
        rate[c] += net;
        rate[d] += net;
    }
#pragma unroll
    for (int s = 0; s < SPECIES; s++)
        rates[s * cells + cell] = rate[s];
}

#define RATES(T, ...) \
    template __global__ void reaction_rates<T, __VA_ARGS__>(const T *, const T *, T *, int);
RATES(float, 23, 60)
RATES(double, 9, 21)
RATES(double, 23, 60)

// Gaussian elimination without pivoting, one system for each thread.
template <class T, int N> __global__ void solve_dense(const T *matrices, T *vectors, int count)
{
    const int system = blockIdx.x * blockDim.x + threadIdx.x;
    if (system >= count)
        return;
    T m[N][N + 1];
#pragma unroll
    for (int i = 0; i < N; i++) {
#pragma unroll
        for (int j = 0; j < N; j++)
            m[i][j] = matrices[(i * N + j) * count + system];
        m[i][N] = vectors[i * count + system];
    }
#pragma unroll
    for (int p = 0; p < N; p++) {
        const T inverse = 1 / m[p][p];
#pragma unroll
        for (int j = p + 1; j <= N; j++) {
            m[p][j] *= inverse;
#pragma unroll
            for (int i = 0; i < N; i++)
                if (i != p)
                    m[i][j] -= m[i][p] * m[p][j];
        }
    }
#pragma unroll
    for (int i = 0; i < N; i++)
        vectors[i * count + system] = m[i][N];
}

template __global__ void solve_dense<float, 8>(const float *, float *, int);
template __global__ void solve_dense<double, 5>(const double *, double *, int);
template __global__ void solve_dense<double, 12>(const double *, double *, int);

struct Atom {
    double x, y, z, charge;
};

// Lennard-Jones and screened Coulomb forces, with the energy and the virial.
__global__ void pair_forces(const Atom *atoms, const int *neighbours, const int *counts, int n,
                            double box, double screening, double *forces, double *totals)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const Atom own = atoms[i];
    double force[3] = {}, virial[3][3] = {}, energy = 0;
    for (int k = 0; k < counts[i]; k++) {
        const Atom other = atoms[neighbours[k * n + i]];
        double d[3] = {own.x - other.x, own.y - other.y, own.z - other.z}, square = 0;
        for (double &each : d) {
            each -= box * rint(each / box);
            square += each * each;
        }
        const double distance = sqrt(square), sixth = 1 / (square * square * square);
        const double coulomb = own.charge * other.charge * erfc(screening * distance) / distance;
        const double strength = (48 * sixth * (sixth - 0.5) + coulomb) / square;
        energy += 4 * sixth * (sixth - 1) + coulomb;
        for (int a = 0; a < 3; a++) {
            force[a] += strength * d[a];
            for (int b = a; b < 3; b++)
                virial[a][b] += strength * d[a] * d[b];
        }
    }
    atomicAdd(totals, energy);
    for (int a = 0; a < 3; a++) {
        forces[a * n + i] = force[a];
        for (int b = a; b < 3; b++)
            atomicAdd(totals + 1 + a * 3 + b, virial[a][b]);
    }
}
