// Runs one frame's items on resident threads, when that pays.
#pragma once

#include <stillframe/workers/pass_report.h>
#include <stillframe/workers/worker_local.h>
#include <stillframe/workers/worker_options.h>
#include <stillframe/workers/worker_pool.h>
