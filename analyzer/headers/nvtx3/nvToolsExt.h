// NVTX: marks and ranges for a profiler's timeline.
#pragma once

#include <stdint.h>

#include "../warplint_prelude.h"

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };

enum nvtxMessageType_t {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
};

enum nvtxPayloadType_t {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
};

union nvtxMessageValue_t {
    const char *ascii;
    const wchar_t *unicode;
    nvtxStringHandle_t registered;
};

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union payload_t {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_t;

__WARPLINT_HOST_FUNCTIONS(int, nvtxRangePush, nvtxRangePushA, nvtxRangePushW, nvtxRangePushEx,
                          nvtxRangePop, nvtxDomainRangePushEx, nvtxDomainRangePop)
__WARPLINT_HOST_FUNCTIONS(nvtxRangeId_t, nvtxRangeStart, nvtxRangeStartA, nvtxRangeStartW,
                          nvtxRangeStartEx, nvtxDomainRangeStartEx)
__WARPLINT_HOST_FUNCTIONS(nvtxDomainHandle_t, nvtxDomainCreate, nvtxDomainCreateA,
                          nvtxDomainCreateW)
__WARPLINT_HOST_FUNCTIONS(nvtxStringHandle_t, nvtxDomainRegisterStringA, nvtxDomainRegisterStringW)
__WARPLINT_HOST_FUNCTIONS(void, nvtxInitialize, nvtxMark, nvtxMarkA, nvtxMarkW, nvtxMarkEx,
                          nvtxRangeEnd, nvtxNameCategoryA, nvtxNameOsThread, nvtxNameOsThreadA,
                          nvtxDomainMarkEx, nvtxDomainRangeEnd, nvtxDomainDestroy,
                          nvtxDomainNameCategoryA, nvtxDomainNameCategoryW, nvtxNameCudaDeviceA,
                          nvtxNameCudaStreamA, nvtxNameCudaEventA, nvtxNameCuDeviceA,
                          nvtxNameCuContextA, nvtxNameCuStreamA, nvtxNameCuEventA)
