// The prelude already declares everything that this header stands for.
#pragma once

#include "warplint_prelude.h"
