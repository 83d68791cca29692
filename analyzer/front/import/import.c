#include "front/import/import.h"
