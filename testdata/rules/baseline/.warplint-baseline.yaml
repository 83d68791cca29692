version: 1
accepted:
- {kernel: "capped", file: "testdata/rules/baseline/regression.cu", rule: "register-spill", count: 1}
- {kernel: "indexed", file: "testdata/rules/baseline/regression.cu", rule: "local-array", count: 1}
figures:
- {kernel: "capped", file: "testdata/rules/baseline/regression.cu", arch: "sm_90", block: 256, shared: 0, measured: {registers: 80, stack: 0, spills: 0}, by: "nvcc 13.0.88"}
- {kernel: "indexed", file: "testdata/rules/baseline/regression.cu", arch: "sm_90", block: 256, shared: 0, measured: {registers: 12, stack: 0, spills: 0}, by: "nvcc 13.0.88"}
- {kernel: "larger_table", file: "testdata/rules/baseline/regression.cu", arch: "sm_90", block: 256, shared: 4096, measured: {registers: 10, stack: 0, spills: 0}, by: "nvcc 13.0.88"}
- {kernel: "one_register_more", file: "testdata/rules/baseline/regression.cu", arch: "sm_90", block: 512, shared: 0, measured: {registers: 40, stack: 0, spills: 0}, by: "nvcc 13.0.88"}
- {kernel: "within_the_step", file: "testdata/rules/baseline/regression.cu", arch: "sm_90", block: 512, shared: 0, measured: {registers: 36, stack: 0, spills: 0}, by: "nvcc 13.0.88"}
