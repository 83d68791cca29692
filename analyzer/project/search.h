/* Where in its project are the headers that a file's flags do not lead to? */
#ifndef WARPLINT_PROJECT_SEARCH_H
#define WARPLINT_PROJECT_SEARCH_H

#include "base/map.h"
#include "project/walk.h"
#include "result/job.h"

/* What earlier searches have learnt. Start with the maps empty. */
typedef struct {
    Arena *arena;
    Map scans;       /* for scan_file */
    Map indexes;     /* a project's top -> its files by base name */
    Map children;    /* a folder -> the names in it */
    Map answers;     /* a folder and a header's name -> the folder that has it */
    Map pytorches;   /* for Extensions.installations */
    Map build_files; /* for switches_flags */
    Map makefiles;   /* for make_flags */
    size_t searches;
    WalkIgnores ignores;
} HeaderSearch;

/* The folder that has a header, among those from `origin` up to `top` and their children; else
 * NULL. */
const char *search_nearby(HeaderSearch *search, const char *top, const char *origin,
                          const char *name);

/* What a file and the project's headers that it includes, directly or not, call for. */
typedef struct {
    Strings folders;  /* under `top`, of the headers that it needs and lacks; the nearest first */
    Strings switches; /* as a Scan's, each once */
    bool uses_pytorch;
} SourceNeeds;

SourceNeeds search_needs(HeaderSearch *search, const char *top, const char *path,
                         const BuildFlags *flags);

#endif
