/* The commands that a Makefile would run with its defaults. Nothing in it is run. */
#ifndef WARPLINT_PROJECT_MAKEFILE_H
#define WARPLINT_PROJECT_MAKEFILE_H

#include "base/vec.h"

/* In the order in which make tries them. */
#define MAKEFILE_NAMES "GNUmakefile makefile Makefile"

/* Marks a word that only running make would settle, as one from $(shell ...). The word keeps the
 * text that it was made from. */
#define MAKE_UNKNOWN '\1'

typedef struct {
    const char *rule; /* the targets and prerequisites */
    const char *command;
    const char *as_written; /* the command before its variables were expanded */
} MakeCommand;

typedef VEC(MakeCommand) MakeCommands;

/* In the order of the file. There are none if it cannot be read. `files`, which may be NULL, gets
 * those that were read. */
MakeCommands makefile_commands(Arena *arena, const char *path, Strings *files);

/* Only files with such names are included, so a name tells whether a change can bear on flags. */
bool makefile_may_be_included(const char *path);

#endif
