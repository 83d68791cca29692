a = R"x(// warplint: ignore
)x" "\"// warplint: ignore[
/* warplint: ignore-x */ if ((
/* warplint: ignore