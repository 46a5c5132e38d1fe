// A plugin that brings the window library with it, and has a copy of the stillframe library.
#include <dlfcn.h>
#include <stillframe/alloc_tracker/counters.h>

extern "C" {

void SDL_RenderPresent(char* renderer);

void Present() { SDL_RenderPresent(nullptr); }
void RecordInPlugin() { stillframe::RecordAllocation(7); }

// Only a search that starts from this plugin finds a symbol of an RTLD_LOCAL plugin.
bool FindsItself() { return dlsym(RTLD_DEFAULT, "RecordInPlugin") != nullptr; }
}
