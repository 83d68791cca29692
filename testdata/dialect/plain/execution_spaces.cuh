#pragma once

int declared_in_a_header(int x);

template <class T> struct Box {
    __host__ __device__ T get() const;
    T doubled() const;
    T value;
};
