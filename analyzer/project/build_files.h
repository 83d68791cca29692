/* The text of a project's build files, which are neither run nor parsed. */
#ifndef WARPLINT_PROJECT_BUILD_FILES_H
#define WARPLINT_PROJECT_BUILD_FILES_H

#include "base/map.h"
#include "base/vec.h"

/* One text for each folder from the source's up to `top`. `texts` keeps them for later calls. */
Strings build_files_above(Arena *arena, Map *texts, const char *top, const char *source);

/* The newest virtual architecture that the nearest of them to name any compiles for: 61 for
 * compute_61. It is 0 if none does, or if one may be chosen as the build runs. */
unsigned build_files_newest_arch(const Strings *files);

/* Whether they list sources one by one, among them others of this one's folder, but not this one.
 */
bool build_files_leave_out(Arena *arena, const Strings *files, const char *source);

#endif
