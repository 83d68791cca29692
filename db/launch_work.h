/* The input of the scoring pass, stored a second time as plain numbers.
 *
 * Decoding a kernel's record takes a thousand times as long as scoring it. These rows only save
 * that time: one whose layout is not this program's is passed over for the record. */
#ifndef WARPLINT_DB_LAUNCH_WORK_H
#define WARPLINT_DB_LAUNCH_WORK_H

#include "db/sql.h"
#include "result/record.h"

enum { WORK_NUMBERS = sizeof(Work) / sizeof(double) };

typedef struct {
    uint32_t arch_number;
    BlockNeeds needs;
    double blocks;
    union {
        Work work;
        double numbers[WORK_NUMBERS];
    };
} LaunchWork;

/* False if too little is known of the launch to score it. */
bool launch_work_of(const Kernel *kernel, const Launch *launch, LaunchWork *work);

/* Changes with the fields of Work, with what the numbers mean, and with the byte order. */
int64_t launch_work_layout(void);
SqlValue launch_work_pack(Arena *arena, const LaunchWork *work);
bool launch_work_unpack(sqlite3_stmt *row, int column, LaunchWork *work);

#endif
