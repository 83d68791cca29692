// Sharing buffers and images with OpenGL.
#pragma once

#include "warplint_prelude.h"

#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#else
typedef unsigned GLenum, GLuint;
#endif

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaGraphicsGLRegisterBuffer, cudaGraphicsGLRegisterImage,
                          cudaGLGetDevices, cudaGLSetGLDevice, cudaGLRegisterBufferObject,
                          cudaGLUnregisterBufferObject, cudaGLMapBufferObject,
                          cudaGLUnmapBufferObject)
