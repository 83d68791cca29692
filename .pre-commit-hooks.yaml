- id: warplint
  name: warplint
  description: Check the staged CUDA kernels, and those that include a staged header.
  entry: tools/pre-commit-hook
  language: script
  files: &sources '\.(cu|cuh|h|hh|hpp|hxx|inl|inc|tpp|ipp)$'
  always_run: true # deleted headers, and .cpp files built as CUDA, are not in the list
  require_serial: true

- id: warplint-measure
  name: warplint (measured with nvcc)
  description: The same, with registers, stack and spills taken from nvcc for every file.
  entry: tools/pre-commit-hook --measure
  language: script
  files: *sources
  always_run: true
  require_serial: true
