#pragma once

#include "oribi/layers/activation.hpp"
#include "oribi/layers/batch_normalization.hpp"
#include "oribi/layers/conv2d.hpp"
#include "oribi/layers/dense.hpp"
#include "oribi/layers/dropout.hpp"
#include "oribi/layers/flatten.hpp"
#include "oribi/layers/pooling.hpp"
#include "oribi/layers/rescaling.hpp"
