/* Is an unordered pair of accesses a hazard, and how is it told? */
#ifndef WARPLINT_ANALYSIS_HAZARDS_CONFLICT_H
#define WARPLINT_ANALYSIS_HAZARDS_CONFLICT_H

#include "analysis/hazards/order.h"

typedef struct {
    Touch earlier, later;
    Relation relation;
    int64_t offset; /* of a byte that both touch */
    bool early;     /* the earlier one read what nobody had written yet */
    bool discarded; /* one of them is a load whose value is never used */
} Conflict;

typedef enum { VALUES_SAME, VALUES_MAY_DIFFER, VALUES_DIFFER } ValueRelation;

/* Of two writes to one byte. */
ValueRelation conflict_compare_values(const BlockCheck *check, Touch a, Touch b);
/* Whether some data makes both events happen, for all that we can see. */
bool conflict_is_feasible(BlockCheck *check, uint32_t earlier, uint32_t later);
bool conflict_is_within_warp(const Conflict *conflict);
bool conflict_lacks_wait(const BlockCheck *check, const Conflict *conflict);
/* Whether it is a race that only a later trip of a loop has, whose length is loaded data. */
bool conflict_needs_long_loop(const BlockCheck *check, const Conflict *conflict);
bool conflict_is_guarded_by_data(const BlockCheck *check, const Conflict *conflict);
void conflict_report(BlockCheck *check, const Conflict *conflict);

#endif
