#pragma once

#include "programs/dic/dic.hpp"

namespace twistor::dic {

// Gives each converged point its strain, from planes fitted to the displacements around it.
void add_strain(const Job& job, Field& field);

}  // namespace twistor::dic
