/* The descriptor alone: analyzer/lint/lint.c reports the comments that were not used. */
#include "rules/rule.h"

const Rule rule_unused_suppression = {
    .name = "unused-suppression",
    .severity = SEVERITY_WARNING,
    .summary = "A `warplint: ignore` comment that silences nothing, or is misspelt",
    .why =
        "A suppression that has outlived its finding will hide the next real one. It counts as "
        "used if it covers a fault that is merely too cheap to report on this GPU, and it is not "
        "judged if its rule is switched off or its code was not analysed.",
    .fix = "Remove the comment, or correct the rule's name.",
    .before = "__shared__ float tile[32][33];   // warplint: ignore[bank-conflict]\n",
    .after = "__shared__ float tile[32][33];\n",
};
