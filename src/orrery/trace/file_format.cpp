#include "orrery/trace/file_format.hpp"
